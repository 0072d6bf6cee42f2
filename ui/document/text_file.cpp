#include "ui/document/text_file.h"

#include "engine/formats/files.h"
#include "engine/language/encoding.h"
#include "engine/language/reader.h"

#include <QCoreApplication>
#include <QFile>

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
    writeFile(path.toStdU16String(), {bytes.constData(), static_cast<std::size_t>(bytes.size())});
}

std::string decodeText(const QByteArray& bytes) {
    return tapewalk::decodeText(bytes.toStdString());
}

QByteArray encodeText(const std::string& text, const QByteArray& model) {
    return QByteArray::fromStdString(tapewalk::encodeText(text, model.toStdString()));
}

} // namespace tapewalk::ui
