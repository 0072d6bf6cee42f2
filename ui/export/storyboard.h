#pragma once

#include "engine/session/questions.h"
#include "ui/canvas/moment.h"
#include "ui/export/export_source.h"

namespace tapewalk::ui {

/// A walk as slides and the web page tell it: each step with its notes, and with the questions that
/// come before it.
class Storyboard {
public:
    struct Question {
        QString text;
        /// As it is shown.
        QString solution;
        /// The solution, where it is one number.
        std::optional<double> number;
        /// Where it is a set of nodes, and they are few: each candidate, and whether it belongs.
        std::vector<std::pair<QString, bool>> choices;
    };
    struct Page {
        QStringList notes;
        std::vector<Question> questions;
    };

    /// `source` must outlive it.
    explicit Storyboard(const ExportSource& source);

    const std::shared_ptr<const Drawing>& drawing() const { return m_drawing; }
    /// One for each step.
    const std::vector<Page>& pages() const { return m_pages; }
    /// It does not give away the answer to a later question about what is stored or recomputed.
    Snapshot snapshot(std::size_t step) const;
    /// "Backward · step 9 of 14".
    QString position(std::size_t step) const;

private:
    Question aboutNumber(const Answer& answer) const;
    Question aboutNodes(const Answer& answer) const;

    const ExportSource& m_source;
    std::shared_ptr<const Drawing> m_drawing;
    std::vector<Page> m_pages;
    std::size_t m_statesShownFrom = 0;
};

/// What follows an equation's symbols, "= 0 + 1 × 5", unless that would only repeat its result.
QString workingOf(const Equation& equation);
/// The element that its numbers are for, and its shapes. Empty for a scalar.
QString asideOf(const Equation& equation);

} // namespace tapewalk::ui
