#pragma once

#include <QFrame>

#include <functional>

class QLineEdit;
class QTreeWidget;

namespace tapewalk::ui {

/// A line to type in, over the canvas, with the choices that match below it. It finds nodes, offers
/// ops, and takes names and numbers. Escape or a click elsewhere closes it.
class Picker : public QFrame {
    Q_OBJECT

public:
    struct Choice {
        QString text;
        QString detail;
        std::function<void()> take;
    };
    using Search = std::function<std::vector<Choice>(const QString& typed)>;

    explicit Picker(QWidget* parent);

    /// Near `position` in the parent, with `text` ready to be typed over.
    void open(QPoint position, const QString& prompt, Search search, const QString& text = {});
    void dismiss();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void search();
    void take(int row);

    QLineEdit* m_line;
    QTreeWidget* m_list;
    Search m_search;
    std::vector<Choice> m_choices;
    QPoint m_position;
};

} // namespace tapewalk::ui
