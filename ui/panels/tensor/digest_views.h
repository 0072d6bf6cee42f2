#pragma once

#include "ui/panels/tensor/digest.h"

#include <QWidget>

namespace tapewalk::ui {

/// A digest's pixels, as large as they fit. NaN is crossed out and infinity is ringed.
class TensorHeatView : public QWidget {
    Q_OBJECT

public:
    TensorHeatView();

    const TensorDigest& digest() const { return m_digest; }
    void setDigest(TensorDigest digest, double limit);
    /// A position within the slice.
    void setCurrent(Index position);

Q_SIGNALS:
    void picked(tapewalk::Index position);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRectF frame() const;
    QRectF pixelRect(Index y, Index x) const;
    void paintFaults(QPainter& painter) const;
    void paintScale(QPainter& painter) const;

    TensorDigest m_digest;
    double m_limit = 1;
    Index m_current = 0;
};

class TensorHistogram : public QWidget {
    Q_OBJECT

public:
    TensorHistogram();

    void setDigest(const TensorDigest& digest, const Statistics& statistics);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    decltype(TensorDigest::histogram) m_counts{};
    Statistics m_statistics;
};

} // namespace tapewalk::ui
