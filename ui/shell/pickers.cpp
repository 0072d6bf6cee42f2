#include "ui/shell/pickers.h"

#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>

namespace tapewalk::ui {

Pickers::Pickers(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Error | Change::Theme), m_position(new QLabel) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 8, 0);
    row->setSpacing(6);
    m_mode = addPicker("mode", plainLabel(tr("Mode"), "muted"),
                       tr("Reverse mode finds how one output depends on every input. Forward mode "
                          "finds how every value depends on one input."));
    m_mode->addItems({tr("Reverse"), tr("Forward")});
    m_subjectLabel = plainLabel(tr("Output"), "muted");
    m_subject = addPicker("subject", m_subjectLabel,
                          tr("The output that is differentiated, or the input that is nudged."));
    expectManyItems(*m_subject);
    m_subject->setMinimumContentsLength(9);
    m_subject->view()->setMinimumWidth(200);
    m_strategy = addPicker("strategy", plainLabel(tr("Strategy"), "muted"),
                           tr("Checkpointing: which values the tape stores, and which are computed "
                              "again to save memory."));
    for (const CheckpointingStrategy strategy : allStrategies()) {
        m_strategy->addItem(qs(rowOf(strategy).label), qs(toString(strategy)));
        m_strategy->setItemData(m_strategy->count() - 1, plainTip(qs(describe(strategy))),
                                Qt::ToolTipRole);
    }
    m_position->setObjectName("position");
    m_position->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_position->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    row->addWidget(m_position, 1);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);

    connect(m_mode, &QComboBox::activated, this, [this](int index) {
        pipeline().chooseMode(index == 0 ? Mode::Reverse : Mode::Forward);
    });
    connect(m_subject, &QComboBox::textActivated, this,
            [this](const QString& name) { pipeline().chooseSubject(name.toStdString()); });
    connect(m_strategy, &QComboBox::activated, this, [this] {
        document().setSetting("strategy", m_strategy->currentData().toString().toStdString());
    });
}

QComboBox* Pickers::addPicker(const QString& id, QLabel* label, const QString& tip) {
    auto* picker = new QComboBox;
    picker->setObjectName(id);
    picker->setAccessibleName(label->text());
    // A click leaves the focus where it is, so that the arrow keys go on stepping.
    picker->setFocusPolicy(Qt::TabFocus);
    label->setIndent(8);
    for (QWidget* part : std::initializer_list<QWidget*>{label, picker}) {
        part->setToolTip(plainTip(tip));
        layout()->addWidget(part);
    }
    return picker;
}

void Pickers::refresh(Changes changes) {
    setEnabled(walk() != nullptr);
    if (!walk())
        return;
    if (changes & (Change::Plan | Change::Error))
        showChoices();
    m_position->setText(position());
}

void Pickers::showChoices() {
    const JointGraph& joint = walk()->joint();
    const bool reverse = joint.mode == Mode::Reverse;
    QStringList names;
    int chosen = static_cast<int>(joint.chosen);
    if (reverse) {
        for (const JointGraph::Output& output : joint.outputs)
            names << qs(output.name);
    } else {
        for (const Input& input : joint.graph.inputs) {
            if (input.node == joint.direction)
                chosen = static_cast<int>(names.size());
            if (joint.primal[input.node.index()])
                names << qs(joint.names.label(input.node));
        }
    }
    m_subject->clear();
    m_subject->addItems(names);
    m_subject->setCurrentIndex(chosen);
    m_subjectLabel->setText(reverse ? tr("Output") : tr("Direction"));
    m_subject->setAccessibleName(m_subjectLabel->text());
    m_mode->setCurrentIndex(reverse ? 0 : 1);
    m_strategy->setCurrentIndex(
        m_strategy->findData(qs(toString(pipeline().planRequest().strategy))));
    // Forward mode has no backward pass to store anything for.
    m_strategy->setEnabled(reverse);
}

QString Pickers::position() const {
    const Cursor cursor = debugger().cursor();
    const Event::Kind kind = snapshot().event().kind;
    QString text = tr(" · step %1 of %2").arg(cursor.step).arg(walk()->timeline().lastStep());
    if (cursor.op >= 0)
        text += tr(" · op %1 of %2")
                    .arg(cursor.op + 1)
                    .arg(walk()->timeline().opsOf(cursor.step).size());
    return "<b>" + coloured(Wording::kind(kind), theme().of(kind)) + "</b>" + plainTip(text);
}

} // namespace tapewalk::ui
