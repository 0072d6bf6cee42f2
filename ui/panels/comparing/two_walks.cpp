#include "ui/panels/comparing/two_walks.h"

#include "ui/canvas/graph_view.h"
#include "ui/panels/checkpointing/lab.h"
#include "ui/panels/comparing/pair_chart.h"
#include "ui/panels/controls.h"
#include "ui/theme/text.h"

#include <QAction>
#include <QActionGroup>
#include <QEvent>
#include <QMenu>
#include <QVBoxLayout>

#include <utility>

namespace tapewalk::ui {
namespace {

/// Null if the walk cannot be run. It can still be stepped and counted.
std::shared_ptr<ValueCache> valuesOfRival(const std::shared_ptr<const Walk>& walk,
                                          const std::stop_token& stop) {
    if (!walk->joint().cannotRun.empty())
        return nullptr;
    try {
        auto values = std::make_shared<ValueCache>(walk, ValueCache::defaultCapacity / 4);
        values->fill(stop);
        return values;
    } catch (const Error&) {
        return nullptr;
    }
}

/// The word of the `#: compare` line. Empty without one.
QString comparedWord(const Annotations& annotations) {
    if (!annotations.compare)
        return {};
    const std::optional<CheckpointingStrategy>& strategy = annotations.compare->value;
    return strategy ? qs(toString(*strategy)) : QStringLiteral("modes");
}

} // namespace

TwoWalks::TwoWalks(Workbench& workbench, GraphView& canvas)
    : Panel(workbench, Change::Values | Change::Cursor | Change::Selection | Change::Theme),
      m_canvas(canvas), m_chart(new PairChart) {
    setParent(&canvas);
    setAttribute(Qt::WA_NoMousePropagation);
    setContextMenuPolicy(Qt::PreventContextMenu);
    panelColumn(this)->addWidget(m_chart);
    hide();
    canvas.installEventFilter(this);
    connect(&document(), &Document::textChanged, this, &TwoWalks::followDocument);
    connect(&canvas, &GraphView::drawingChanged, this, &TwoWalks::outdate);
    connect(m_chart, &PairChart::nodeClicked, this, [this](NodeId node) {
        if (m_made && m_made->pair.walks->walk(0) == debugger().walk())
            debugger().select(node);
    });
}

void TwoWalks::followDocument() {
    const auto& stated = document().annotations().compare;
    if (stated && (isHidden() || stated->value != m_rival)) {
        m_rival = stated->value;
        outdate();
    }
    if (stated.has_value() != isHidden())
        return;
    const bool focused = m_canvas.hasFocus();
    m_canvas.setFocusProxy(stated ? m_chart : nullptr);
    setGeometry(m_canvas.rect());
    raise();
    setVisible(stated.has_value());
    if (focused)
        m_canvas.setFocus();
    if (!stated) {
        m_worker.cancel();
        m_chart->setPainter(nullptr);
        discard(std::exchange(m_made, {}));
    }
}

void TwoWalks::outdate() {
    m_outdated = true;
    invalidate(Change::Values);
}

void TwoWalks::make() {
    m_failure.clear();
    const bool reusable =
        m_made && m_made->pair.walks->walk(0) == walk() && m_made->rival == m_rival;
    m_worker.start(
        [model = m_canvas.drawing(), source = pipeline().source(),
         request = pipeline().planRequest(), rival = m_rival, last = reusable ? m_made : nullptr,
         size = size(), font = font(), graphviz = m_graphviz](const std::stop_token& stop) {
            Made made = last ? *last : Made{.rival = rival};
            if (!last) {
                const auto other = comparedWalk(*model->walk, source, request, rival, stop);
                made.pair.walks = std::make_shared<const WalkPair>(model->walk, other);
                made.values = rival ? nullptr : valuesOfRival(other, stop);
            }
            made.pair = drawPair(made.pair.walks, *model, size, font, *graphviz, stop);
            return std::make_shared<const Made>(std::move(made));
        },
        [this](std::shared_ptr<const Made> made) {
            discard(std::exchange(m_made, std::move(made)));
            invalidate(Change::Theme);
        },
        [this](const Error& error) {
            m_failure = tr("The second walk cannot be made: %1.").arg(qs(error.what()));
            discard(std::exchange(m_made, {}));
            invalidate(Change::Values);
        });
}

/// The second has no numbers while a question is open, since they could give the answer away.
std::array<Snapshot, 2> TwoWalks::snapshots() const {
    const WalkPair& walks = *m_made->pair.walks;
    const bool sameNodes = walks.walk(1)->problem() == walk()->problem();
    const auto values = snapshot().hidesAnything() ? nullptr
                        : sameNodes                ? snapshot().allValues()
                                                   : m_made->values;
    const auto fetch = [first = snapshot(), sameNodes](NodeId holder) {
        if (sameNodes)
            first.readHolder(holder, true);
    };
    return {snapshot(),
            Snapshot(walks.walk(1), values, walks.follow(snapshot().cursor()), {}, fetch)};
}

void TwoWalks::refresh(Changes changes) {
    if (m_canvas.isCurrent() && std::exchange(m_outdated, false))
        make();
    QString lack = labPlaceholder(debugger());
    if (lack.isEmpty() && !m_failure.isEmpty())
        lack = m_failure;
    const bool current = m_made && m_made->pair.walks->walk(0) == walk();
    // After an edit, the last picture stays up until the next is ready.
    if (lack.isEmpty() && !current && (!m_chart->painter() || changes & Change::Document))
        lack = tr("Preparing the second walk…");
    m_chart->setPlaceholder(lack);
    if (!lack.isEmpty())
        m_chart->setPainter(nullptr);
    if (!lack.isEmpty() || !current)
        return;
    if (!m_chart->painter() || changes & Change::Theme)
        m_chart->setPainter(
            std::make_unique<PairPainter>(m_made->pair, snapshots(), font(), theme()));
    m_chart->setMoment(snapshots(), debugger().selection(), changes & Change::Values);
}

bool TwoWalks::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::FontChange) {
        setGeometry(m_canvas.rect());
        outdate();
    }
    return Panel::eventFilter(watched, event);
}

void installTwoWalks(Frame& frame) {
    Document& document = frame.workbench().document;
    auto* view = new TwoWalks(frame.workbench(), *qobject_cast<GraphView*>(frame.panel("graph")));
    auto* choices = new QActionGroup(view);
    const auto add = [&](const QString& text, const QString& word) {
        QAction* action = frame.addCommand(Frame::Menu::Compare, text, {}, [&document, word] {
            document.edit([&](const std::string& text) {
                // The cursor is the document's, and only reverse mode has steps for both passes.
                return withSetting(word.isEmpty() ? text : withSetting(text, "mode", ""), "compare",
                                   word.toStdString());
            });
        });
        action->setCheckable(true);
        action->setChecked(word.isEmpty());
        action->setData(word);
        choices->addAction(action);
    };
    add(TwoWalks::tr("&One Walk Only"), {});
    add(TwoWalks::tr("Beside &Forward Mode"), QStringLiteral("modes"));
    frame.menu(Frame::Menu::Compare).addSeparator();
    for (const CheckpointingStrategy strategy : allStrategies())
        add(TwoWalks::tr("Beside %1").arg(qs(rowOf(strategy).label)), qs(toString(strategy)));
    frame.menu(Frame::Menu::Compare).addSeparator();
    QObject::connect(&document, &Document::textChanged, choices, [&document, choices] {
        for (QAction* action : choices->actions())
            if (action->data() == comparedWord(document.annotations()))
                action->setChecked(true);
    });
}

} // namespace tapewalk::ui
