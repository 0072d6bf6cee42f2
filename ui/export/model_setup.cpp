#include "ui/export/model_setup.h"

#include "engine/formats/file_cache.h"
#include "engine/formats/files.h"
#include "ui/document/frame.h"
#include "ui/export/model_setup_dialog.h"
#include "ui/panels/banner.h"
#include "ui/theme/text.h"

#include <QAction>
#include <QMainWindow>
#include <QPushButton>

namespace tapewalk::ui {

namespace {

class ModelStrip : public Banner {
    Q_DECLARE_TR_FUNCTIONS(ModelStrip)

public:
    explicit ModelStrip(Frame& frame)
        : Banner(tr("The model’s inputs")), m_document(frame.workbench().document),
          m_command(
              frame.addCommand(Frame::Menu::File, tr("Set Up &Model…"), {}, [this] { ask(); })) {
        setObjectName("modelStrip");
        addButton(tr("Set Up…"), [this] { ask(); })->setObjectName("setUpModel");
        makeDismissible();
        connect(&m_document, &Document::opened, this, [this] { follow(); });
        connect(&m_document, &Document::fileChanged, this, [this] { follow(); });
        follow();
    }

private:
    std::filesystem::path file() const { return m_document.origin().toStdU16String(); }

    void follow() {
        m_reader.cancel();
        m_model.reset();
        m_setup = {};
        describe();
        // A recording has its own inputs and its own loss.
        if (isModelFile(file()) && lowerCaseExtension(file()) != ".tapez")
            m_reader.start(
                [path = file()](const std::stop_token&) { return loadedFiles().model(path); },
                [this](std::shared_ptr<const Model> model) {
                    m_model = std::move(model);
                    describe();
                });
    }

    void describe() {
        m_command->setEnabled(m_model != nullptr);
        if (!m_model)
            return say(Tone::Information, {});
        QStringList random;
        for (const ModelPort& input : m_model->inputs())
            if (!m_setup.inputFiles.contains(input.name))
                random << qs(input.name);
        QStringList sentences;
        if (!random.isEmpty())
            sentences << tr("Seeded random values stand in for %1.").arg(random.join(", "));
        QStringList open;
        for (const std::string& name : m_model->dimensions())
            if (!m_setup.dimensions.contains(name))
                open << qs(name);
        if (!open.isEmpty())
            sentences << tr("Each open size (%1) is taken as 1.").arg(open.join(", "));
        if (sentences.size() < 2)
            sentences << tr("Save this as a .tape file beside the model.");
        say(Tone::Information, sentences.join(' '));
    }

    void ask() {
        auto* dialog = new ModelSetupDialog(m_model, m_document.folder(), m_setup, window());
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(&m_document, &Document::opened, dialog, &QDialog::reject);
        connect(dialog, &QDialog::accepted, this, [this, dialog] {
            m_setup = dialog->setup();
            m_document.edit([this](const std::string& text) {
                return tapeCalling(*m_model, toUtf8(file().filename()), m_setup) +
                       annotationsOf(withSetting(text, "output", {}));
            });
            describe();
        });
        dialog->open();
    }

    Document& m_document;
    QAction* m_command;
    std::shared_ptr<const Model> m_model;
    ModelSetup m_setup;
    Worker m_reader;
};

} // namespace

void installModelSetup(Frame& frame) {
    frame.addStrip(new ModelStrip(frame), Frame::Strip::Above);
}

} // namespace tapewalk::ui
