#include "ui/document/text_file.h"

#include "engine/formats/files.h"
#include "engine/language/encoding.h"
#include "engine/language/reader.h"

#include <QCoreApplication>
#include <QDir>
#include <QSaveFile>

namespace tapewalk::ui {
namespace {

struct TextFile {
    Q_DECLARE_TR_FUNCTIONS(TextFile)
};

} // namespace

QByteArray readBytes(const QString& path) {
    if (!path.startsWith(':'))
        return QByteArray::fromStdString(readFile(path.toStdU16String(), maxTapeBytes));
    QFile resource(path);
    if (!resource.open(QIODevice::ReadOnly))
        throw Error(TextFile::tr("%1 is not built in").arg(path).toStdString());
    return resource.readAll();
}

void writeBytes(const QString& path, const QByteArray& bytes) {
    QSaveFile file(path);
    // In Qt 6.4, commit() overlooks a failure of its own flush, and would put a stump in place.
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.flush() ||
        !file.commit())
        throw Error(TextFile::tr("cannot write %1: %2")
                        .arg(QDir::toNativeSeparators(path), file.errorString())
                        .toStdString());
}

std::string decodeText(const QByteArray& bytes) {
    return tapewalk::decodeText(bytes.toStdString());
}

QByteArray encodeText(const std::string& text, const QByteArray& model) {
    return QByteArray::fromStdString(tapewalk::encodeText(text, model.toStdString()));
}

} // namespace tapewalk::ui
