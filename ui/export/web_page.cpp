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

QString cssColour(const QColor& colour) {
    return !colour.isValid() ? QStringLiteral("none")
                             : colour.name() + colour.name(QColor::HexArgb).mid(1, 2);
}

/// Each is its kind, its rectangle, and then what graph.js takes for that kind.
QJsonArray jsonMarks(const Marks& marks, const Lettering& lettering) {
    return jsonList(marks, [&](const Mark& mark) -> QJsonArray {
        const auto tenths = [](double length) { return std::round(length * 10) / 10; };
        const QJsonArray rect{tenths(mark.rect.x()), tenths(mark.rect.y()),
                              tenths(mark.rect.width()), tenths(mark.rect.height())};
        const auto& [swatch, line, lineWidth] = mark.look;
        if (mark.kind == Mark::Kind::Text)
            return {"text",
                    rect,
                    mark.text,
                    cssColour(swatch.text),
                    lettering.pixels(mark.style),
                    mark.style == Lettering::Name};
        if (QBuffer png; mark.kind == Mark::Kind::Image && mark.image.save(&png, "PNG"))
            return {"image", rect, QString::fromLatin1(png.data().toBase64())};
        const char* dashes = line == Qt::SolidLine ? "none" : line == Qt::DotLine ? "1 2" : "5 3";
        return {"plate",   rect,  mark.radius, cssColour(swatch.fill), cssColour(swatch.border),
                lineWidth, dashes};
    });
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

QString pathOfArrow(const StepArrow& arrow) {
    return svgPath(arrow.reversed ? arrow.curve.toReversed() : arrow.curve);
}

class PageData {
    Q_DECLARE_TR_FUNCTIONS(PageData)

public:
    explicit PageData(const ExportSource& source)
        : m_source(source), m_story(source), m_drawing(*m_story.drawing()),
          m_scene(*m_drawing.scene), m_moment(Moment{m_story.snapshot(0)}),
          m_faces(m_drawing, m_moment, Theme::light(), m_lettering), m_shown(m_scene.boxes.size()) {
        m_moment.memory = source.showsMemory();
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
        QJsonArray face;
    };

    QJsonObject layout() {
        const auto body = [this](const Box& each) {
            const Form& form = m_faces.form(BoxId(&each - m_scene.boxes.data()));
            return QJsonObject{{"rect", jsonRect(form.body.translated(each.rect.topLeft()))},
                               {"radius", form.radius}};
        };
        const auto marksOf = [this](const auto& each) {
            return jsonMarks(m_faces.of(each), m_lettering);
        };
        const auto wire = [this](const Wire& each) { return svgPath(m_drawing.curveOf(each)); };
        return {{"bounds", jsonRect(m_scene.bounds.adjusted(-8, -8, 8, 8))},
                {"boxes", jsonList(m_scene.boxes, body)},
                {"frames", jsonList(m_scene.frames, marksOf)},
                {"tags", jsonList(m_scene.tags, marksOf)},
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
            const QJsonArray face = jsonMarks(m_faces.of(BoxId(index)), m_lettering);
            if (face != shown.face)
                changed[QString::number(index)] = face;
            shown = {state, face};
        }
        return changed;
    }

    QJsonObject jsonStep(std::size_t step) {
        m_moment.snapshot = m_story.snapshot(step);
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
        const std::vector<StepArrow> arrows = arrowsOfStep(m_drawing, m_moment);
        return {{"position", m_story.position(step)},
                {"colour", Theme::light().of(event.kind).name()},
                {"box", box ? static_cast<int>(box.index()) : -1},
                {"faces", changedFaces()},
                {"arrows", jsonList(arrows, pathOfArrow)},
                {"onWires", jsonMarks(m_faces.ofWires(arrows), m_lettering)},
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
