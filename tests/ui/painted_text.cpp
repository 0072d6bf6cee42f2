#include "tests/ui/painted_text.h"

#include "ui/panels/chart.h"

#include <QPaintEngine>
#include <QPainter>
#include <QWidget>

#include <cmath>
#include <map>

namespace tapewalk::testing {
namespace {

/// Draws nothing, and notes each run of text.
class TextRecorder : public QPaintEngine, public QPaintDevice {
public:
    TextRecorder(QWidget& widget, const QRect& visible, std::vector<PaintedText>& texts)
        : QPaintEngine(AllFeatures), m_widget(widget), m_visible(visible),
          m_origin(widget.mapTo(widget.window(), QPoint())), m_texts(texts) {}

    QPaintEngine* paintEngine() const override { return const_cast<TextRecorder*>(this); }
    Type type() const override { return User; }
    bool begin(QPaintDevice*) override { return true; }
    bool end() override { return true; }
    void updateState(const QPaintEngineState&) override {}
    void drawPixmap(const QRectF&, const QPixmap&, const QRectF&) override {}
    void drawTiledPixmap(const QRectF&, const QPixmap&, const QPointF&) override {}
    void drawImage(const QRectF&, const QImage&, const QRectF&, Qt::ImageConversionFlags) override {
    }
    void drawPath(const QPainterPath&) override {}
    void drawPolygon(const QPointF*, int, PolygonDrawMode) override {}
    void drawPolygon(const QPoint*, int, PolygonDrawMode) override {}

    void drawTextItem(const QPointF& baseline, const QTextItem& item) override {
        const QString text = item.text();
        if (text.trimmed().isEmpty() || painter()->pen().color().alpha() == 0)
            return;
        const QTransform transform =
            painter()->combinedTransform() * QTransform::fromTranslate(m_origin.x(), m_origin.y());
        const auto [ink, pixels] = measure(item.font(), text);
        PaintedText painted{&m_widget, text, transform.mapRect(ink.translated(baseline)), m_visible,
                            pixels * std::sqrt(std::abs(transform.determinant()))};
        if (painter()->hasClipping())
            painted.clip &= transform.mapRect(painter()->clipBoundingRect());
        if (painted.clip.intersects(painted.ink))
            m_texts.push_back(std::move(painted));
    }

protected:
    int metric(PaintDeviceMetric which) const override {
        switch (which) {
        case PdmWidth:
            return m_widget.width();
        case PdmHeight:
            return m_widget.height();
        case PdmDpiX:
        case PdmDpiY:
        case PdmPhysicalDpiX:
        case PdmPhysicalDpiY:
            return m_widget.logicalDpiY();
        case PdmDepth:
            return 32;
        case PdmDevicePixelRatioScaled:
            return static_cast<int>(devicePixelRatioFScale());
        default:
            return 1;
        }
    }

private:
    static std::pair<QRectF, int> measure(const QFont& font, const QString& text) {
        static std::map<std::pair<QString, QString>, std::pair<QRectF, int>> known;
        const auto [at, isNew] = known.try_emplace({font.key(), text});
        if (isNew) {
            QPainterPath outline;
            outline.addText(0, 0, font, text);
            at->second = {outline.boundingRect(), QFontInfo(font).pixelSize()};
        }
        return at->second;
    }

    QWidget& m_widget;
    QRectF m_visible;
    QPoint m_origin;
    std::vector<PaintedText>& m_texts;
};

void recordTexts(QWidget& widget, QRect visible, std::vector<PaintedText>& texts) {
    visible &= QRect(widget.mapTo(widget.window(), QPoint()), widget.size());
    if (visible.isEmpty())
        return;
    TextRecorder recorder(widget, visible, texts);
    // A chart shows a picture that it has kept, in which there is no text left to see.
    if (const auto* chart = qobject_cast<ui::Chart*>(&widget)) {
        QPainter painter(&recorder);
        chart->paintInto(painter, widget.rect());
    } else {
        widget.render(&recorder, {}, {}, {});
    }
    for (QWidget* child : widget.findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
        if (child->isVisible() && !child->isWindow())
            recordTexts(*child, visible, texts);
}

} // namespace

std::vector<PaintedText> paintedTexts(QWidget& window) {
    std::vector<PaintedText> texts;
    recordTexts(window, window.rect(), texts);
    return texts;
}

} // namespace tapewalk::testing
