// The page is resources/export/page.html with the walk as JSON: the layout once, and for each step
// its words and the faces of the boxes that it changes. The page's script only ever sets text, so
// no name is read as markup.

#include "ui/export/web_page.h"

#include "ui/canvas/face.h"
#include "ui/canvas/step_arrows.h"
#include "ui/export/escaping.h"
#include "ui/export/page_text.h"
#include "ui/export/resource_text.h"
#include "ui/export/storyboard.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <QBuffer>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <cmath>

namespace tapewalk::ui {

namespace {

constexpr std::size_t mostPageSteps = 5000;
constexpr std::size_t mostEquationsOnPage = 24;

template <typename Range, typename Convert>
QJsonArray jsonList(const Range& items, Convert convert) {
    QJsonArray list;
    for (const auto& item : items)
        list.append(convert(item));
    return list;
}

QJsonArray jsonRect(const QRectF& rect) {
    const QRect whole = rect.toRect();
    return {whole.x(), whole.y(), whole.width(), whole.height()};
}

QString svgPath(const QPainterPath& path) {
    QString data;
    for (int i = 0; i < path.elementCount(); ++i) {
        const QPainterPath::Element element = path.elementAt(i);
        data += QString("%1%2,%3")
                    .arg("MLC "[element.type])
                    .arg(qRound(element.x))
                    .arg(qRound(element.y));
    }
    return data;
}

QJsonObject jsonRow(const Face::Row& row) {
    QJsonObject json{{"label", row.label}, {"number", row.number}, {"colour", row.colour.name()}};
    if (QBuffer png; !row.heatMap.isNull() && row.heatMap.save(&png, "PNG"))
        json["map"] = QString::fromLatin1(png.data().toBase64());
    return json;
}

QJsonObject jsonFace(const Face& face) {
    const auto badge = [](const Badge& each) {
        return QJsonArray{each.text, each.colour.name(), each.filled};
    };
    return {{"fill", face.look.swatch.fill.name()},
            {"border", face.look.swatch.border.name()},
            {"dashed", face.look.line != Qt::SolidLine},
            {"line", face.look.lineWidth},
            {"rows", QJsonArray{jsonRow(face.value), jsonRow(face.derivative)}},
            {"total", face.total},
            {"topLeft", jsonList(face.topLeft, badge)},
            {"topRight", jsonList(face.topRight, badge)},
            {"bottom", jsonList(face.bottom, badge)}};
}

QJsonObject jsonQuestion(const Storyboard::Question& question) {
    QJsonObject json{{"text", jsonMarkdown(question.text)},
                     {"solution", question.solution},
                     {"choices", jsonList(question.choices, [](const auto& choice) {
                          return QJsonArray{choice.first, choice.second};
                      })}};
    if (question.number && std::isfinite(*question.number))
        json["number"] = *question.number;
    return json;
}

QJsonArray jsonEquation(const Equation& equation) {
    return {qs(equation.symbols), workingOf(equation),
            equation.result.empty() ? QString() : "= " + qs(equation.result), asideOf(equation)};
}

QJsonObject jsonArrow(const StepArrow& arrow) {
    return {{"path", svgPath(arrow.reversed ? arrow.curve.toReversed() : arrow.curve)},
            {"label", arrow.label},
            {"at", QJsonArray{qRound(arrow.labelAt.x()), qRound(arrow.labelAt.y())}}};
}

class PageData {
    Q_DECLARE_TR_FUNCTIONS(PageData)

public:
    explicit PageData(const ExportSource& source)
        : m_source(source), m_story(source), m_drawing(*m_story.drawing()),
          m_scene(*m_drawing.scene), m_moment(Moment{m_story.snapshot(0)}),
          m_faces(m_drawing, m_moment, Theme::light(), m_lettering), m_shown(m_scene.boxes.size()) {
    }

    QJsonObject json() {
        QJsonObject page = layout();
        QJsonArray steps;
        for (std::size_t step = 0; step < m_story.pages().size(); ++step)
            steps.append(jsonStep(step));
        page["steps"] = steps;
        page["title"] = m_source.title;
        page["tolerance"] = answerTolerance;
        page["words"] =
            QJsonObject{{"start", tr("Start")},
                        {"back", tr("Back")},
                        {"next", tr("Next")},
                        {"end", tr("End")},
                        {"step", tr("Step")},
                        {"predict", tr("Predict:")},
                        {"answer", tr("Answer:")},
                        {"check", tr("Check")},
                        {"reveal", tr("Show the answer")},
                        {"right", tr("Right:")},
                        {"wrong", tr("Not quite. Try again, or have the answer shown.")}};
        return page;
    }

private:
    /// What a box showed when it was last written.
    struct Shown {
        std::tuple<NodeState::Status, NodeState::Derivative, std::uint32_t, NodeId, bool> state;
        QJsonObject face;
    };

    QJsonObject layout() {
        const auto box = [this](const Box& each) {
            const Caption& caption = m_faces.caption(BoxId(&each - m_scene.boxes.data()));
            return QJsonObject{
                {"rect", jsonRect(each.rect)}, {"name", caption.name}, {"detail", caption.detail}};
        };
        const auto frame = [this](const GroupFrame& each) {
            return QJsonObject{{"rect", jsonRect(each.rect)},
                               {"name", qs((*m_drawing.outline)[each.group].label)}};
        };
        const auto tag = [this](const Tag& each) {
            return QJsonObject{{"rect", jsonRect(each.rect)},
                               {"name", each.count > 1
                                            ? tr("%1 more").arg(each.count)
                                            : m_faces.caption(m_scene[each.wire].from).name}};
        };
        const auto wire = [this](const Wire& each) {
            return svgPath(m_scene.curveThrough(m_scene.cornersOf(each)));
        };
        return {{"bounds", jsonRect(m_scene.bounds.adjusted(-16, -16, 16, 16))},
                {"boxes", jsonList(m_scene.boxes, box)},
                {"frames", jsonList(m_scene.frames, frame)},
                {"tags", jsonList(m_scene.tags, tag)},
                {"wires", jsonList(m_scene.wires, wire)}};
    }

    QJsonObject changedFaces() {
        QJsonObject changed;
        for (std::size_t index = 0; index < m_shown.size(); ++index) {
            const Box& box = m_scene.boxes[index];
            const NodeState now = m_moment.snapshot.state(box.node);
            const std::tuple state{now.status, now.derivative, now.recomputes, now.adjoint,
                                   m_moment.snapshot.plan() != nullptr};
            Shown& shown = m_shown[index];
            if (!box.folded && !shown.face.isEmpty() && state == shown.state)
                continue;
            const QJsonObject face = jsonFace(m_faces.face(BoxId(index)));
            if (face != shown.face)
                changed[QString::number(index)] = face;
            shown = {state, face};
        }
        return changed;
    }

    QJsonObject jsonStep(std::size_t step) {
        m_moment = Moment{m_story.snapshot(step)};
        m_faces.forget(false);
        const Event& event = m_source.walk->timeline().events()[step];
        const BoxId box = m_scene.boxOf(event.node);
        Explanation explanation = m_story.snapshot(step).explain(mathStyle());
        QString remark = qs(explanation.remark);
        if (const std::size_t count = explanation.equations.size(); count > mostEquationsOnPage) {
            remark +=
                ' ' +
                tr("The first %1 of %2 equations are shown.").arg(mostEquationsOnPage).arg(count);
            explanation.equations.resize(mostEquationsOnPage);
        }
        return {{"position", m_story.position(step)},
                {"colour", Theme::light().of(event.kind).name()},
                {"box", box ? static_cast<int>(box.index()) : -1},
                {"faces", changedFaces()},
                {"arrows", jsonList(arrowsOfStep(m_drawing, m_moment), jsonArrow)},
                {"headline", qs(explanation.headline)},
                {"remark", remark},
                {"equations", jsonList(explanation.equations, jsonEquation)},
                {"notes", jsonList(m_story.pages()[step].notes, jsonMarkdown)},
                {"questions", jsonList(m_story.pages()[step].questions, jsonQuestion)}};
    }

    const ExportSource& m_source;
    Storyboard m_story;
    const Drawing& m_drawing;
    const Scene& m_scene;
    Lettering m_lettering;
    Moment m_moment;
    Faces m_faces;
    std::vector<Shown> m_shown;
};

} // namespace

QByteArray webPage(const ExportSource& source) {
    source.limitSteps(PageData::tr("a web page"), mostPageSteps);
    QByteArray page = exportResource("page.html").toUtf8();
    page.replace("/*STYLE*/", exportResource("page.css").toUtf8());
    page.replace("/*SCRIPT*/", (exportResource("graph.js") + exportResource("page.js")).toUtf8());
    // Last, so that nothing in the user's text is taken for a marker.
    return page.replace(
        "/*WALK*/",
        jsonForScript(QJsonDocument(PageData(source).json()).toJson(QJsonDocument::Compact)));
}

} // namespace tapewalk::ui
