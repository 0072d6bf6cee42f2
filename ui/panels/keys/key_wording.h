#pragma once

#include "engine/session/perturbations.h"

#include <QCoreApplication>

namespace tapewalk::ui {

struct KeyWording {
    Q_DECLARE_TR_FUNCTIONS(KeyWording)

public:
    /// "the inner jvp, line 4".
    static QString pass(const Perturbations& passes, DiffPassId id);
    /// "x", "T(x, 1)", "seed of ε₂".
    static QString name(const Walk& walk, const KeyTable::Entry& entry);
    static QString meaning(const Perturbations& passes, const KeyTable::Entry& entry);
    /// "0.5", "[2.0, 5.0]", "3×4 numbers", or why there is no number. An element always has a
    /// decimal point, so that no vector looks like a shape.
    static QString numbers(const Snapshot& snapshot, const Reading& reading);
};

} // namespace tapewalk::ui
