#pragma once

#include "engine/session/key_chains.h"
#include "ui/panels/figure.h"
#include "ui/theme/theme.h"

#include <QCoreApplication>

namespace tapewalk::ui {

/// The picture of the Keys panel: the chains, what each ε stands for, and one node written out in
/// its perturbations. It needs no widget.
class KeyFigure : public Figure {
    Q_DECLARE_TR_FUNCTIONS(KeyFigure)

public:
    struct Subject {
        Snapshot snapshot;
        KeyChains chains;
        /// The node at the cursor, and its expansion. None at the start of the walk.
        NodeId node;
        Expansion expansion;
    };
    /// The box of one key.
    struct Chip {
        std::size_t entry = 0;
        QString name;
        QString value;
        /// What the key is, in a sentence or two.
        QString meaning;
        QRectF rect;
    };

    KeyFigure() = default;
    /// It is `width` wide, unless a chain or a term needs more.
    KeyFigure(const Perturbations& passes, const Subject& subject, const QFont& font, double width,
              const Theme& colours = theme());

    QSizeF size() const { return m_size; }
    /// One for each link of the chains.
    const std::vector<Chip>& chips() const { return m_chips; }

private:
    class Composer;

    QSizeF m_size;
    std::vector<Chip> m_chips;
};

} // namespace tapewalk::ui
