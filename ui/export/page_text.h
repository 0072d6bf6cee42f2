#pragma once

#include <QJsonArray>

namespace tapewalk::ui {

/// Markdown as data from which the web page builds its paragraphs without reading any markup. Each
/// paragraph has an `indent` and `runs`. A run has a `text` and the `tags` to wrap it in, or is a
/// formula: an `svg` picture in base 64, how far it reaches `below` the baseline, and its TeX.
QJsonArray jsonMarkdown(const QString& markdown);

} // namespace tapewalk::ui
