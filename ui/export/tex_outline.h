#pragma once

// Letters that TeX's own fonts lack, drawn as shapes. They then need no package or font, and look
// the same with pdfLaTeX, XeLaTeX and LuaLaTeX.

#include <QString>

namespace tapewalk::ui {

/// A command that draws the letters, in text or in a formula. A comment holds them as they were
/// typed. They must have no line break. If no font has them, it shows their code points.
QString texOutline(const QString& letters);
QString texOutlinePreamble();

} // namespace tapewalk::ui
