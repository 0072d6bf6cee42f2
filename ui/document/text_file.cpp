#include "ui/document/text_file.h"

#include "engine/formats/files.h"
#include "engine/language/reader.h"
#include "engine/language/syntax/source_text.h"
#include "ui/theme/text.h"

#include <QCoreApplication>
#include <QDir>
#include <QSaveFile>
#include <QStringDecoder>

namespace tapewalk::ui {
namespace {

constexpr auto byteOrderMark = "\xEF\xBB\xBF";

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
    QStringDecoder decode(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8),
                          QStringConverter::Flag::Stateless);
    QString text = decode(bytes);
    text.replace("\r\n", "\n").replace('\r', '\n').replace(QChar::ParagraphSeparator, '\n');
    if (decode.hasError() || text.contains(QChar::Null)) {
        const qsizetype at =
            text.indexOf(decode.hasError() ? QChar::ReplacementCharacter : QChar::Null);
        throw Error(TextFile::tr("line %1 is not UTF-8 text; save the file as UTF-8")
                        .arg(text.left(at).count('\n') + 1)
                        .toStdString());
    }
    return text.toStdString();
}

QByteArray encodeText(const std::string& text, const QByteArray& model) {
    const std::string_view ending = language::lineEnding({model.data(), std::size_t(model.size())});
    QByteArray bytes = QByteArray::fromStdString(text).replace('\n', qs(ending).toUtf8());
    return model.startsWith(byteOrderMark) ? bytes.prepend(byteOrderMark) : bytes;
}

} // namespace tapewalk::ui
