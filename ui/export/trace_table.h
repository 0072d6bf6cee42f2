#pragma once

// The evaluation trace, as textbooks print it: a row for each input, and for each equation of each
// step.

#include "ui/export/export_source.h"

namespace tapewalk::ui {

enum class Sheet : std::uint8_t {
    Trace,
    /// The inputs and the formulas, with blanks for the working and the results.
    Worksheet,
    /// The worksheet, filled in.
    AnswerKey,
};

/// A whole document, which needs only the packages that every LaTeX has.
QByteArray traceAsTex(const ExportSource& source, Sheet sheet);
/// UTF-8, with a byte-order mark so that spreadsheets read it as such.
QByteArray traceAsCsv(const ExportSource& source, Sheet sheet);

} // namespace tapewalk::ui
