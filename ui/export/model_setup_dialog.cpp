#include "ui/export/model_setup_dialog.h"

#include "engine/formats/files.h"
#include "engine/formats/npy.h"
#include "engine/formats/onnx/model_inputs.h"
#include "ui/theme/text.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QScrollArea>
#include <QSpinBox>

namespace tapewalk::ui {

ModelSetupDialog::ModelSetupDialog(OnnxModel model, std::filesystem::path folder,
                                   const ModelSetup& setup, QWidget* parent)
    : QDialog(parent), m_model(std::move(model)), m_folder(std::move(folder)),
      m_form(new QFormLayout), m_output(new QComboBox), m_objective(new QComboBox),
      m_fault(plainLabel({}, "error")) {
    setWindowTitle(tr("Set Up the Model"));
    setMinimumWidth(560);
    addInputs(setup);
    addObjective(setup);

    auto* rows = new QWidget;
    rows->setLayout(m_form);
    m_form->setContentsMargins({});
    auto* scroll = new QScrollArea;
    scroll->setWidget(rows);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    QLabel* hint = plainLabel(tr("This writes the source afresh, and keeps its pins, breakpoints "
                                 "and notes. It can be undone."),
                              "muted");
    hint->setWordWrap(true);
    m_fault->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, this, &ModelSetupDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* column = new QVBoxLayout(this);
    for (QWidget* part : std::initializer_list<QWidget*>{scroll, m_fault, hint, buttons})
        column->addWidget(part);
}

void ModelSetupDialog::addInputs(const ModelSetup& setup) {
    m_form->addRow(plainLabel(tr("Inputs"), "heading"));
    for (const ModelPort& port : m_model.inputs()) {
        const auto file = setup.inputFiles.find(port.name);
        QLineEdit* field =
            m_inputs.emplace_back(addFileRow(qs(port.name + "   " + toString(port)),
                                             file == setup.inputFiles.end() ? "" : file->second));
        field->setObjectName("input " + qs(port.name));
        if (onnx::needsValue(m_model.file(), port))
            field->setPlaceholderText(tr("A file is needed"));
    }
    for (const std::string& name : m_model.dimensions()) {
        auto* size = m_dimensions[name] = new QSpinBox;
        size->setObjectName("dimension " + qs(name));
        size->setAccessibleName(qs(name));
        size->setRange(1, 1 << 30);
        size->setValue(setup.dimensions.contains(name) ? static_cast<int>(setup.dimensions.at(name))
                                                       : 1);
        m_form->addRow(plainLabel(tr("Size of %1").arg(qs(name))), size);
    }
}

void ModelSetupDialog::addObjective(const ModelSetup& setup) {
    m_form->addRow(plainLabel(tr("What is differentiated"), "heading"));
    for (const ModelPort& port : m_model.outputs())
        m_output->addItem(qs(port.name + "   " + toString(port)));
    m_output->setCurrentIndex(static_cast<int>(chosenOutput(m_model, setup)));
    m_form->addRow(tr("&Output"), m_output);

    // In the order of ModelSetup::Objective.
    m_objective->addItems({tr("None: seed the output with ones"),
                           tr("None: seed the output from a file"), tr("Sum"),
                           tr("Mean squared error"), tr("Cross-entropy")});
    m_objective->setObjectName("objective");
    m_form->addRow(tr("&Loss"), m_objective);
    m_target = addFileRow(tr("Seed, target or labels"), setup.target);
    m_target->setObjectName("target");
    const auto enableTarget = [this] {
        using enum ModelSetup::Objective;
        const auto objective = static_cast<ModelSetup::Objective>(m_objective->currentIndex());
        m_target->parentWidget()->setEnabled(objective != Output && objective != Sum);
    };
    connect(m_objective, &QComboBox::currentIndexChanged, this, enableTarget);
    m_objective->setCurrentIndex(static_cast<int>(setup.objective));
    enableTarget();
}

QLineEdit* ModelSetupDialog::addFileRow(const QString& label, const std::string& file) {
    auto* field = new QLineEdit(qs(file));
    field->setPlaceholderText(tr("Seeded random values"));
    field->setAccessibleName(label);
    auto* choose = new QPushButton(tr("Choose .npy…"));
    choose->setAutoDefault(false);
    connect(choose, &QPushButton::clicked, this, [this, field] { browse(field); });
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->addWidget(field);
    layout->addWidget(choose);
    m_form->addRow(plainLabel(label), row);
    return field;
}

void ModelSetupDialog::browse(QLineEdit* field) {
    const QString path = QFileDialog::getOpenFileName(
        this, tr("Choose an Array"), qs(toUtf8(m_folder)), tr("NumPy arrays (*.npy)"));
    if (path.isEmpty())
        return;
    field->setText(path);
    attempt([this] { fitFiles(); });
}

void ModelSetupDialog::bringIntoFolder(QLineEdit* field) {
    const QDir folder(qs(toUtf8(std::filesystem::weakly_canonical(m_folder))));
    const QFileInfo file(folder, field->text().trimmed());
    if (!file.isFile())
        return;
    QString name = folder.relativeFilePath(file.canonicalFilePath());
    if (name.startsWith("../") || QDir::isAbsolutePath(name)) {
        name = file.fileName();
        QMessageBox question(QMessageBox::Question, windowTitle(),
                             tr("A document loads files only from its own folder. Copy “%1” into "
                                "the model’s folder?")
                                 .arg(name),
                             QMessageBox::Yes | QMessageBox::No, this);
        question.setTextFormat(Qt::PlainText);
        if (question.exec() != QMessageBox::Yes)
            return;
        // QFile::copy never overwrites.
        if (QFile original(file.filePath()); !original.copy(folder.filePath(name)))
            throw Error(tr("cannot copy '%1': %2").arg(name, original.errorString()).toStdString());
    }
    field->setText(name);
}

void ModelSetupDialog::fitFiles() {
    const auto arrayIn = [this](QLineEdit* field) {
        if (!field->isEnabled() || field->text().trimmed().isEmpty())
            return Tensor();
        bringIntoFolder(field);
        return readNpy(resolveWithin(m_folder, field->text().trimmed().toStdString()));
    };
    std::map<std::string, Index> sizes;
    for (std::size_t i = 0; i < m_inputs.size(); ++i)
        if (const Tensor array = arrayIn(m_inputs[i]))
            onnx::fitShape(m_model.inputs()[i], array.shape(), sizes);
    for (const auto& [name, size] : sizes)
        m_dimensions.at(name)->setValue(static_cast<int>(size));
    arrayIn(m_target);
}

bool ModelSetupDialog::attempt(const std::function<void()>& action) {
    m_fault->clear();
    try {
        action();
    } catch (const Error& error) {
        m_fault->setText(qs(error.what()));
    }
    return m_fault->text().isEmpty();
}

void ModelSetupDialog::accept() {
    if (attempt([this] { fitFiles(); }))
        QDialog::accept();
}

ModelSetup ModelSetupDialog::setup() const {
    ModelSetup setup{.output = m_model.outputs()[m_output->currentIndex()].name,
                     .objective = static_cast<ModelSetup::Objective>(m_objective->currentIndex()),
                     .target = m_target->text().trimmed().toStdString()};
    for (const auto& [name, size] : m_dimensions)
        setup.dimensions[name] = size->value();
    for (std::size_t i = 0; i < m_inputs.size(); ++i)
        if (const QString file = m_inputs[i]->text().trimmed(); !file.isEmpty())
            setup.inputFiles[m_model.inputs()[i].name] = file.toStdString();
    return setup;
}

} // namespace tapewalk::ui
