#pragma once

// Between a file's bytes and a document's text, which is UTF-8 with "\n" between lines.

#include <QByteArray>
#include <QString>

#include <string>

namespace tapewalk::ui {

/// Of a file or a resource. Throws an Error that names the cause.
QByteArray readBytes(const QString& path);
/// Replaces the file in one step, or throws an Error and leaves it as it was.
void writeBytes(const QString& path, const QByteArray& bytes);

/// Throws an Error if the bytes are not text.
std::string decodeText(const QByteArray& bytes);
/// With the byte-order mark and the line ending of `model`.
QByteArray encodeText(const std::string& text, const QByteArray& model);

} // namespace tapewalk::ui
