#include "ui/theme/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace tapewalk::ui {
namespace {

class TintedIcon : public QIconEngine {
public:
    TintedIcon(QString path, QColor Theme::* colour) : m_path(std::move(path)), m_colour(colour) {}

    QIconEngine* clone() const override { return new TintedIcon(m_path, m_colour); }

    void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State state) override {
        const QSize size = box.size() * painter->device()->devicePixelRatio();
        painter->drawPixmap(box, pixmap(size, mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State) override {
        const QColor colour = mode == QIcon::Disabled ? theme().faintText : theme().*m_colour;
        const QString key = m_path + colour.name() + QString::number(size.width());
        QPixmap picture;
        if (size.isEmpty() || QPixmapCache::find(key, &picture))
            return picture;
        picture = QPixmap(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        QSvgRenderer(m_path).render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(picture.rect(), colour);
        painter.end();
        QPixmapCache::insert(key, picture);
        return picture;
    }

private:
    QString m_path;
    QColor Theme::* m_colour;
};

} // namespace

QIcon icon(const QString& name, QColor Theme::* colour) {
    return QIcon(new TintedIcon(QStringLiteral(":/icons/%1.svg").arg(name), colour));
}

} // namespace tapewalk::ui
