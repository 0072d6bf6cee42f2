#include "ui/export/resource_text.h"

#include <QResource>

namespace tapewalk::ui {

QString exportResource(const QString& name) {
    return QString::fromUtf8(QResource(":/export/" + name).uncompressedData()).remove('\r');
}

} // namespace tapewalk::ui
