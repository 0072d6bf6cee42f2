#include "ui/shell/pickers.h"

#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/theme/icons.h"
#include "ui/theme/number_fitting.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QEvent>
#include <QHBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QToolButton>

#include <algorithm>
#include <utility>

namespace tapewalk::ui {

Pickers::Pickers(Workbench& workbench, QMenu& comparisons, QMenu& panels)
    : Panel(workbench, Change::Cursor | Change::Error | Change::Theme | Change::Ideas),
      m_position(new QLabel), m_objective(plainLabel({}, "muted")),
      m_modeLabel(plainLabel(tr("Mode"), "muted")), m_subjectLabel(plainLabel({}, "muted")),
      m_strategyLabel(plainLabel(tr("Strategy"), "muted")) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(6, 0, 0, 0);
    row->setSpacing(6);
    m_position->setObjectName("position");
    m_objective->setObjectName("objective");
    m_objective->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_objective->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_objective->installEventFilter(this);
    row->addWidget(m_position);
    row->addWidget(m_objective, 1);
    m_mode = addPicker("mode",
                       tr("Reverse mode finds the derivatives of one output with respect to every "
                          "input. Forward mode finds the derivatives of every value with respect "
                          "to one input."),
                       m_modeLabel);
    m_mode->addItems({tr("Reverse"), tr("Forward")});
    m_subject = addPicker("subject",
                          tr("In reverse mode, the output that is differentiated. In forward mode, "
                             "the input that derivatives are taken with respect to."),
                          m_subjectLabel);
    expectManyItems(*m_subject);
    m_subject->view()->setMinimumWidth(200);
    m_strategy = addPicker("strategy",
                           tr("The checkpointing strategy decides which values are stored for the "
                              "backward pass, and which are computed again to save memory."),
                           m_strategyLabel);
    for (const CheckpointingStrategy strategy : allStrategies()) {
        m_strategy->addItem(qs(rowOf(strategy).label), qs(toString(strategy)));
        m_strategy->setItemData(m_strategy->count() - 1, plainTip(qs(describe(strategy))),
                                Qt::ToolTipRole);
    }
    m_compare = addMenuButton(comparisons, "compare",
                              tr("Compare strategies, or forward mode with reverse mode."));
    addMenuButton(panels, "panels", tr("Open or close a panel."));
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

QComboBox* Pickers::addPicker(const QString& id, const QString& tip, QLabel* label) {
    auto* picker = new QComboBox;
    picker->setObjectName(id);
    picker->setAccessibleName(label->text());
    picker->setToolTip(plainTip(tip));
    // A click leaves the focus where it is, so that the arrow keys go on stepping.
    picker->setFocusPolicy(Qt::TabFocus);
    label->setIndent(6);
    label->setToolTip(picker->toolTip());
    layout()->addWidget(label);
    layout()->addWidget(picker);
    return picker;
}

QToolButton* Pickers::addMenuButton(QMenu& menu, const QString& picture, const QString& tip) {
    auto* button = new QToolButton;
    button->setObjectName(picture);
    button->setText(menu.menuAction()->iconText());
    button->setIcon(icon(picture));
    button->setToolTip(tip);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setFocusPolicy(Qt::TabFocus);
    // A button's own menu would run a nested event loop.
    connect(button, &QToolButton::clicked, &menu,
            [button, &menu] { menu.popup(button->mapToGlobal(QPoint(0, button->height()))); });
    layout()->addWidget(button);
    return button;
}

void Pickers::refresh(Changes changes) {
    if (changes & (Change::Plan | Change::Ideas)) {
        const bool modes = debugger().shows(Idea::Modes);
        const bool strategies = debugger().shows(Idea::Strategies);
        for (QWidget* part : QWidgetList{m_modeLabel, m_mode, m_subjectLabel, m_subject})
            part->setVisible(modes);
        for (QWidget* part : QWidgetList{m_strategyLabel, m_strategy})
            part->setVisible(strategies);
        m_compare->setVisible(modes || strategies);
    }
    if (!walk())
        return;
    if (changes & (Change::Plan | Change::Error)) {
        showChoices();
        showObjective();
    }
    m_position->setText(position());
}

bool Pickers::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize && walk())
        showObjective();
    return false;
}

void Pickers::showObjective() {
    const JointGraph& joint = walk()->joint();
    QString text;
    if (!joint.seed)
        text = tr("There is nothing to differentiate.");
    else if (joint.mode == Mode::Reverse && joint.objective != joint.outputs[joint.chosen].name)
        text = tr("Differentiating %1").arg(qs(joint.objective));
    m_objective->setText(fittedText(text, fontMetrics(), m_objective->width()));
    m_objective->setToolTip(text.isEmpty() ? text : plainTip(text));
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
    qsizetype longest = 2;
    for (const QString& name : std::as_const(names))
        longest = std::max(longest, name.size());
    m_subject->setFixedWidth(static_cast<int>(std::min<qsizetype>(longest, 14)) *
                                 fontMetrics().horizontalAdvance('0') +
                             44);
    m_subjectLabel->setText(reverse ? tr("Output") : tr("Input"));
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
        text += tr(" · operation %1 of %2")
                    .arg(cursor.op + 1)
                    .arg(walk()->timeline().opsOf(cursor.step).size());
    return "<b>" + coloured(Wording::kind(kind), theme().of(kind)) + "</b>" + plainTip(text);
}

} // namespace tapewalk::ui
