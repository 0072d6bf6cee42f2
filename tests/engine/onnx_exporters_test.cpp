// What exporters make of a model: which tensors are parameters, and what is lost on the way.

#include "engine/formats/file_cache.h"
#include "engine/formats/npy.h"
#include "engine/tensor/number_text.h"
#include "tests/engine/case_answers.h"
#include "tests/engine/tape_results.h"
#include "tests/engine/test_data.h"

#include <QTest>

using namespace tapewalk;
using namespace tapewalk::testing;

namespace {

/// The sample on its stored input, or on random values if it has none.
Program sample(const QString& name) {
    const std::filesystem::path input = dataPath("onnx") / (name.toStdString() + ".x.npy");
    Model::Options options;
    if (std::filesystem::exists(input))
        options.inputs["x"] = readNpy(input);
    return loadedFiles()
        .model(dataPath("onnx") / (name.toStdString() + ".onnx"))
        ->toProgram(options);
}

} // namespace

class OnnxExportersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void onlyParametersGetGradients_data() {
        QTest::addColumn<QString>("names");
        QTest::newRow("pow_const") << "x";
        QTest::newRow("bn_train_orphans") << "0.bias 0.weight 1.bias 1.weight x";
        QTest::newRow("constant_weights") << "W x";
        QTest::newRow("merged_new_exporter") << "a.bias a.weight x";
        QTest::newRow("onnx_fmod0") << "x";
    }
    void onlyParametersGetGradients() {
        QFETCH(QString, names);
        QStringList found;
        for (const auto& [name, gradient] : TapeResults(sample(QTest::currentDataTag())).gradients)
            found << QString::fromStdString(name);
        QCOMPARE(found.join(' '), names);
    }

    void aParameterThatEqualsAConstantKeepsItsOwnGradient_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"equal_constants_dynamo", "equal_constants_legacy"})
            QTest::newRow(name) << name;
    }
    /// y = t·x + 2 + bn(x) on x = [[2, 3]], with t = 2 and a fresh batch norm.
    void aParameterThatEqualsAConstantKeepsItsOwnGradient() {
        QFETCH(QString, name);
        TapeResults results(sample(name));
        QCOMPARE(results.gradients.size(), 4U);
        VERIFY_NEAR(results.gradients["t"], {5}, 1e-4);
        VERIFY_NEAR(results.gradients["bn.weight"], {2, 3}, 1e-4);
        VERIFY_NEAR(results.gradients["bn.bias"], {1, 1}, 1e-4);
    }

    void saysWhatWasLost_data() {
        QTest::addColumn<QString>("words");
        QTest::newRow("merged_new_exporter")
            << "'a.bias' also serves as 'b.bias'; 'a.weight' also serves as 'b.weight'";
        QTest::newRow("merged_old_exporter") << "'0.bias' also serves as '1.bias', '2.bias'; "
                                                "'0.weight' also serves as '1.weight', '2.weight'";
        QTest::newRow("detach") << "a detached value on line 7 of mini.py";
        QTest::newRow("padding_idx") << "an embedding with padding_idx";
        QTest::newRow("big_int") << "16-bit floats are computed in 32 bits.";
    }
    void saysWhatWasLost() {
        QFETCH(QString, words);
        std::vector<std::string> notices = sample(QTest::currentDataTag()).notices;
        std::erase_if(notices,
                      [](const std::string& text) { return text.starts_with("The input"); });
        QCOMPARE(notices.size(), 1U);
        QVERIFY2(QString::fromStdString(notices[0]).contains(words), notices[0].c_str());
    }

    void operatorsGiveWhatPyTorchGives() {
        QCOMPARE(TapeResults(sample("onnx_fmod0")).gradients["x"], (Numbers{1, 1, 1}));
        VERIFY_NEAR(TapeResults(sample("resize_align_corners")).outputs["y"],
                    {0, 2.0 / 3, 4.0 / 3, 2}, 1e-6);
        QCOMPARE(TapeResults(sample("split_noopt")).gradients["x"], (Numbers{1, 0}));
    }

    void questionMarksAreIndependentSizes() {
        QCOMPARE(sample("question_dims").outputs[0].value.shape(), (Shape{2, 3}));
    }

    void integersKeepAllTheirDigits() {
        const Results results = valueAndGradients(sample("big_int"), {});
        QCOMPARE(formatTensor(results.outputs.at(1).value), "[-3, 9007199254740993]");
    }
};

QTEST_GUILESS_MAIN(OnnxExportersTest)
#include "onnx_exporters_test.moc"
