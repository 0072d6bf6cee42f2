#pragma once

#include "engine/tensor/error.h"

#include <QString>

namespace tapewalk::testing {

/// The message of the Error that `action` throws, or "no error".
template <typename Action>
QString errorOf(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return QString::fromUtf8(error.what());
    }
    return QStringLiteral("no error");
}

} // namespace tapewalk::testing
