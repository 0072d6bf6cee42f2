#pragma once

// A document's file, as Qt's bytes.

#include <QByteArray>
#include <QString>

#include <string>

namespace tapewalk::ui {

/// Of a file or a resource. Throws an Error that names the cause.
QByteArray readBytes(const QString& path);
/// Replaces the file in one step, or throws an Error and leaves it as it was.
void writeBytes(const QString& path, const QByteArray& bytes);

// As in engine/language/encoding.h.
std::string decodeText(const QByteArray& bytes);
QByteArray encodeText(const std::string& text, const QByteArray& model);

} // namespace tapewalk::ui
