#pragma once

#include "ui/working/sheet_grid.h"

namespace tapewalk::ui {

/// The whole working of a step, laid out in a strip: for the window, for slides and for pictures.
class WorkingBoard {
public:
    /// What is shown of a step on tensors. A scalar step shows all of its parts at once.
    struct Showing {
        std::size_t index = 0;
        const WorkingPart* part = nullptr;
        /// Null while it is being worked out.
        const Calculation* calculation = nullptr;
        /// The grids of the board before, whose views are kept as far as possible.
        std::span<const SheetGrid> before;
    };
    struct Tab {
        std::size_t part = 0;
        QRectF rect;
    };

    /// `board` is empty. The last `reserved` pixels of the heading's line are left free.
    WorkingBoard(Board board, QSizeF size, const Working& working, const Showing& showing,
                 double reserved = 0);
    /// One of a step's pages(), as it first appears. It may block.
    static WorkingBoard page(Board board, QSizeF size, const Working& working, std::size_t index);
    static std::size_t pages(const Working& working);

    /// The height that goes with text of a size: 200 pixels for 12, and 260 for 18.
    static int heightFor(int smallest);
    static double headingHeight(int smallest);

    const Board& board() const { return m_board; }
    const std::vector<Tab>& tabs() const { return m_tabs; }
    const std::vector<SheetGrid>& grids() const { return m_grids; }
    std::optional<SheetCell> cellAt(QPointF point) const;
    /// All that it says, but for the numbers in its grids.
    QString text() const;

private:
    double addTabs(const Working& working, std::size_t current, const QRectF& line);
    /// Gives the room that is left on the line.
    QRectF addHeading(const Working::Heading& heading, const QColor& colour, QRectF line);
    /// At the bottom of `room`, which it makes smaller.
    void addRemark(const QString& remark, int pixels, QRectF& room);

    Board m_board;
    std::vector<Tab> m_tabs;
    std::vector<SheetGrid> m_grids;
};

} // namespace tapewalk::ui
