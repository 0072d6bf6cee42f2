#pragma once

#include "engine/formats/model_text.h"
#include "ui/document/worker.h"

#include <QDialog>

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace tapewalk::ui {

/// Asks for a model's open dimensions, its inputs, its output and a loss. It is accepted only once
/// the files that it names can be read and fit the model.
class ModelSetupDialog : public QDialog {
    Q_OBJECT

public:
    ModelSetupDialog(std::shared_ptr<const Model> model, std::filesystem::path folder,
                     const ModelSetup& setup, QWidget* parent);

    ModelSetup setup() const;
    void accept() override;

private:
    void addInputs(const ModelSetup& setup);
    void addObjective(const ModelSetup& setup);
    QLineEdit* addFileRow(const QString& label, const std::string& file);
    void browse(QLineEdit* field);
    /// Makes each file's name relative to the folder, offering to copy there any that lies outside,
    /// and goes on to fitFiles().
    void checkFiles(const std::function<void()>& passed);
    void offerToCopy(QLineEdit* field, const QString& from, const QString& to,
                     const std::function<void()>& passed);
    /// Reads the files on a worker. If they fit, it sets the dimensions that they fix and calls
    /// `passed`; otherwise it shows why not.
    void fitFiles(const std::function<void()>& passed);

    std::shared_ptr<const Model> m_model;
    std::filesystem::path m_folder;
    QFormLayout* m_form;
    std::map<std::string, QSpinBox*> m_dimensions;
    /// In the order of the model's inputs.
    std::vector<QLineEdit*> m_inputs;
    QComboBox* m_output;
    QComboBox* m_objective;
    QLineEdit* m_target = nullptr;
    QLabel* m_fault;
    Worker m_reader;
};

} // namespace tapewalk::ui
