#pragma once

// The parts that panels are put together from, so that they all look alike.

#include <QString>

#include <initializer_list>

class QLabel;
class QTableView;
class QTreeWidget;
class QVBoxLayout;
class QWidget;

namespace tapewalk::ui {

/// A panel's layout, with no margins.
QVBoxLayout* panelColumn(QWidget* panel);
/// A padded row for the top or the bottom of a panel. `stretched` takes the spare room, which
/// otherwise goes at the end.
QWidget* controlRow(std::initializer_list<QWidget*> controls, QWidget* stretched = nullptr);
/// Padded, muted plain text that wraps and never widens its panel.
QLabel* captionLabel(const QString& text = {});
/// With tight rows of one height.
QTableView* compactTable(const QString& name);
/// Its first column takes the room that the others leave.
QTreeWidget* compactTree(const QString& name, const QStringList& headings);

} // namespace tapewalk::ui
