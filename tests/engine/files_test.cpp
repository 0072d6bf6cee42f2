#include "engine/formats/files.h"
#include "engine/formats/npy.h"
#include "tests/engine/error_message.h"

#include <QTemporaryDir>
#include <QTest>

#include <cmath>
#include <random>

using namespace tapewalk;
using namespace tapewalk::testing;
namespace fs = std::filesystem;

namespace {

std::string npyFile(const QByteArray& header, const QByteArray& hexElements) {
    return (QByteArray("\x93NUMPY\1\0", 8) + char(header.size()) + '\0' + header +
            QByteArray::fromHex(hexElements))
        .toStdString();
}

QByteArray npyHeader(const QByteArray& dtype, const QByteArray& shape,
                     const QByteArray& fortran = "False") {
    return "{'descr': '" + dtype + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
}

} // namespace

class FilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsNpy_data() {
        QTest::addColumn<QByteArray>("header");
        QTest::addColumn<QByteArray>("elements");
        QTest::addColumn<QString>("type");
        QTest::addColumn<std::vector<double>>("values");
        const auto row = [](const QByteArray& header, const QByteArray& elements,
                            const QString& type, const std::vector<double>& values) {
            QTest::newRow(header.constData()) << header << elements << type << values;
        };
        row(npyHeader("<f8", "()"), "000000000000f83f", "f64", {1.5});
        row(npyHeader(">f8", "(1,)"), "3ff8000000000000", "f64[1]", {1.5});
        row(npyHeader(">f4", "(1L,)"), "c0200000", "f32[1]", {-2.5});
        row(npyHeader("<f2", "(4,)"), "003c 00c1 0100 007c", "f32[4]",
            {1, -2.5, 0x1p-24, INFINITY});
        row(npyHeader("|i1", "(2,)"), "ff7f", "i64[2]", {-1, 127});
        row(npyHeader("|u1", "(2,)"), "ff7f", "i64[2]", {255, 127});
        row(npyHeader(">i2", "(1,)"), "fffe", "i64[1]", {-2});
        row(npyHeader("<u4", "(1,)"), "ffffffff", "i64[1]", {4294967295.0});
        row(npyHeader("|b1", "(3,)"), "000102", "bool[3]", {0, 1, 1});
        row(npyHeader("<f4", "(0, 3)"), "", "f32[0×3]", {});
        row(npyHeader("|u1", "(2, 3, 2)", "True"), "000602 08040a 010703 09050b", "i64[2×3×2]",
            {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    }
    void readsNpy() {
        QFETCH(QByteArray, header);
        QFETCH(QByteArray, elements);
        const Tensor tensor = decodeNpy(npyFile(header, elements));
        QTEST(QString::fromStdString(toString(tensor.type())), "type");
        QTEST(tensor.toDoubles(), "values");
    }

    void refusesNpy_data() {
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* cause, const std::string& bytes) {
            QTest::newRow(cause) << bytes << cause;
        };
        row("not a .npy", "1.0, 2.0, 3.0, 4.0");
        row("archive", "PK\3\4");
        row("<c8", npyFile(npyHeader("<c8", "()"), "0000000000000000"));
        row("|O", npyFile(npyHeader("|O", "()"), ""));
        row("takes 8 bytes", npyFile(npyHeader("<f4", "(2,)"), "00000000"));
        row("takes 8000000000000 bytes", npyFile(npyHeader("<f8", "(1000000, 1000000)"), ""));
        row("too large", npyFile(npyHeader("<u8", "()"), "ffffffffffffffff"));
        row("damaged", npyFile("{'descr': '<f4'}", ""));
    }
    void refusesNpy() {
        QFETCH(std::string, bytes);
        QFETCH(QString, cause);
        const QString message = errorOf([&] { decodeNpy(bytes); });
        QVERIFY2(message.contains(cause), qPrintable(message));
    }

    void npyRoundTripsAndNoticesEveryCut() {
        std::mt19937 random(1);
        for (const DType dtype : {DType::F64, DType::F32, DType::I64, DType::Bool}) {
            for (const Shape& shape : {Shape{}, Shape{3}, Shape{2, 0}, Shape{2, 1, 3}}) {
                Tensor tensor(TensorType{dtype, shape});
                for (Index i = 0; i < tensor.size(); ++i)
                    tensor.set(i, std::normal_distribution(0.0, 9.0)(random));
                const std::string bytes = encodeNpy(tensor);
                QCOMPARE((std::ssize(bytes) - tensor.type().bytes()) % 64, 0);
                QVERIFY(decodeNpy(bytes).identicalTo(tensor));
                for (std::size_t size = 0; size < bytes.size(); ++size)
                    QVERIFY_THROWS_EXCEPTION(Error, decodeNpy(bytes.substr(0, size)));
            }
        }
    }

    void namesStayWithinTheFolder() {
        const QTemporaryDir temporary;
        const fs::path root = fs::canonical(pathFromUtf8(temporary.path().toStdString()));
        const fs::path folder = root / "course";
        fs::create_directories(folder / "data");
        fs::create_directories(root / "course2");
        writeFile(root / "secret.npy", "");
        QCOMPARE(resolveWithin(folder, "data/é.npy"), folder / "data" / u8"é.npy");
        QCOMPARE(resolveWithin(folder, "data\\..\\w.npy"), folder / "w.npy");

        std::vector<std::string> outside = {"..", "../secret.npy", "data/../../secret.npy",
                                            "../course2/w.npy", toUtf8(root / "secret.npy")};
#ifndef Q_OS_WIN
        fs::create_symlink(root / "secret.npy", folder / "link.npy");
        fs::create_directory_symlink(root, folder / "up");
        outside.insert(outside.end(), {"link.npy", "up/secret.npy", "none/../up/secret.npy"});
#endif
        for (const std::string& name : outside)
            QVERIFY2(errorOf([&] { resolveWithin(folder, name); }).contains("folder"),
                     name.c_str());
        QVERIFY(errorOf([] { resolveWithin({}, "w.npy"); }).contains("save it first"));
    }

    void readingAndWritingSayWhyTheyFail() {
        const QTemporaryDir temporary;
        const fs::path folder = pathFromUtf8(temporary.path().toStdString());
        writeFile(folder / "a", "old");
        writeFile(folder / "a", "12345");
        QCOMPARE(readFile(folder / "a", 5), "12345");
        QCOMPARE(readFilePart(folder / "a", 3, 9), "45");
        QVERIFY(errorOf([&] { readFile(folder / "a", 4); }).contains("limit"));
        QVERIFY(errorOf([&] { readFile(folder / "b", 4); }).contains("no such file"));
        QVERIFY(errorOf([&] { readFile(folder, 4); }).contains("folder"));
        QVERIFY(errorOf([&] { writeFile(folder / "none/a", ""); }).startsWith("cannot write 'a'"));
        QCOMPARE(std::distance(fs::directory_iterator(folder), fs::directory_iterator()), 1);
    }

    void writingRespectsPermissions() {
        const QTemporaryDir temporary;
        const fs::path file = pathFromUtf8(temporary.path().toStdString()) / "a";
        writeFile(file, "old");
        fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
        const fs::perms chosen = fs::status(file).permissions();
        writeFile(file, "new");
        QCOMPARE(fs::status(file).permissions(), chosen);
        fs::permissions(file, fs::perms::owner_read);
        QVERIFY(errorOf([&] { writeFile(file, "newer"); }).contains("read-only"));
        QCOMPARE(readFile(file, 9), "new");
    }
};

QTEST_APPLESS_MAIN(FilesTest)
#include "files_test.moc"
