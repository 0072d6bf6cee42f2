#pragma once

#include "engine/formats/model_text.h"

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
    ModelSetupDialog(OnnxModel model, std::filesystem::path folder, const ModelSetup& setup,
                     QWidget* parent);

    ModelSetup setup() const;
    void accept() override;

private:
    void addInputs(const ModelSetup& setup);
    void addObjective(const ModelSetup& setup);
    QLineEdit* addFileRow(const QString& label, const std::string& file);
    void browse(QLineEdit* field);
    /// Makes the field's file relative to the folder, offering to copy it there if it lies outside.
    void bringIntoFolder(QLineEdit* field);
    /// Sets the dimensions that the input files fix. Throws an Error if a file does not fit.
    void fitFiles();
    /// Shows the Error that `action` throws, if any.
    bool attempt(const std::function<void()>& action);

    OnnxModel m_model;
    std::filesystem::path m_folder;
    QFormLayout* m_form;
    std::map<std::string, QSpinBox*> m_dimensions;
    /// In the order of the model's inputs.
    std::vector<QLineEdit*> m_inputs;
    QComboBox* m_output;
    QComboBox* m_objective;
    QLineEdit* m_target = nullptr;
    QLabel* m_fault;
};

} // namespace tapewalk::ui
