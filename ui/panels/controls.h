#pragma once

// The parts that panels are put together from, so that they all look alike.

#include <QString>

#include <initializer_list>

class QComboBox;
class QLabel;
class QTableView;
class QTextBrowser;
class QTreeWidget;
class QVBoxLayout;
class QWidget;

namespace tapewalk {
class Walk;
}

namespace tapewalk::ui {

/// A panel's layout, with no margins.
QVBoxLayout* panelColumn(QWidget* panel);
/// A padded row for the top or the bottom of a panel. `stretched` takes the spare room, which
/// otherwise goes at the end.
QWidget* controlRow(std::initializer_list<QWidget*> controls, QWidget* stretched = nullptr);
/// Padded, muted plain text that wraps and never widens its panel.
QLabel* captionLabel(const QString& text = {});
/// Rich text whose links are only reported, by anchorClicked(); and such a link.
QTextBrowser* linkedPage(const QString& name);
QString linkTo(const QString& target, const QString& text);
/// Keeps a list that may hold thousands of names from measuring each of them.
void expectManyItems(QComboBox& list);
/// With tight rows of one height.
QTableView* compactTable(const QString& name);
/// Its first column takes the room that the others leave.
QTreeWidget* compactTree(const QString& name, const QStringList& headings);

/// Whether a panel may run the graph many times over without being asked to.
bool isQuickToRun(const Walk& walk);

} // namespace tapewalk::ui
