#include "ui/layout/graphviz.h"

#include "engine/tensor/error.h"
#include "ui/document/worker.h"
#include "ui/layout/dot_format.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QProcess>
#include <QStandardPaths>
#include <QThread>

#include <algorithm>

namespace tapewalk::ui {
namespace {

constexpr int stopCheckMilliseconds = 10;
constexpr std::size_t smallestBatch = 8;
constexpr std::size_t largestBatch = 48;
/// Past this many pieces, those that the latest layout did not use are forgotten.
constexpr qsizetype piecesRemembered = 2000;

struct DotBatch {
    std::vector<const Piece*> pieces;
    std::vector<QByteArray> texts;
    std::vector<std::shared_ptr<const PlacedPiece>> placed;
};

} // namespace

QByteArray Graphviz::run(const QByteArray& input, const std::stop_token& stop) const {
    throwIfStopped(stop);
    QProcess dot;
    // A bundle brings its own dot, beside the program.
    const QString bundled =
        QStandardPaths::findExecutable(m_program, {QCoreApplication::applicationDirPath()});
    dot.start(bundled.isEmpty() ? m_program : bundled, {QStringLiteral("-Tplain")});
    if (!dot.waitForStarted())
        throw Error(QCoreApplication::translate(
                        "Layout", "Graphviz's dot, which arranges the graph, could not be started. "
                                  "Install Graphviz, and see that dot is on the PATH.")
                        .toStdString());
    dot.write(input);
    dot.closeWriteChannel();
    QByteArray output;
    QDeadlineTimer deadline(m_patience);
    while (dot.state() != QProcess::NotRunning && !dot.waitForFinished(stopCheckMilliseconds)) {
        if (dot.bytesAvailable() > 0) {
            output += dot.readAll();
            deadline.setRemainingTime(m_patience);
        }
        if (stop.stop_requested() || deadline.hasExpired()) {
            dot.kill();
            dot.waitForFinished();
            throwIfStopped(stop);
            throw Error(QCoreApplication::translate(
                            "Layout", "Graphviz's dot did not answer, and has been stopped.")
                            .toStdString());
        }
    }
    if (dot.exitStatus() != QProcess::NormalExit || dot.exitCode() != 0)
        throw Error(QCoreApplication::translate(
                        "Layout", "Graphviz's dot ended before it had arranged the graph. %1")
                        .arg(QString::fromLocal8Bit(dot.readAllStandardError().left(200)))
                        .trimmed()
                        .toStdString());
    return output + dot.readAll();
}

std::vector<std::shared_ptr<const PlacedPiece>> Graphviz::place(std::span<const Piece> pieces,
                                                                const std::stop_token& stop) {
    std::vector<QByteArray> texts;
    std::vector<std::size_t> unknown;
    Memory used;
    for (const Piece& piece : pieces) {
        throwIfStopped(stop);
        const QByteArray& text = texts.emplace_back(toDot(piece));
        const std::scoped_lock lock(m_mutex);
        if (!used.contains(text) && !*used.insert(text, m_memory.value(text)))
            unknown.push_back(texts.size() - 1);
    }

    const std::size_t batchSize =
        std::clamp(unknown.size() / QThread::idealThreadCount() / 2, smallestBatch, largestBatch);
    std::vector<DotBatch> batches((unknown.size() + batchSize - 1) / batchSize);
    for (std::size_t index = 0; index < unknown.size(); ++index) {
        batches[index / batchSize].pieces.push_back(&pieces[unknown[index]]);
        batches[index / batchSize].texts.push_back(texts[unknown[index]]);
    }
    forEachInParallel(batches.size(), [&](std::size_t number) {
        DotBatch& batch = batches[number];
        const QByteArray input = QByteArrayList(batch.texts.begin(), batch.texts.end()).join();
        const std::vector<Sketch> sketches = readPlain(run(input, stop), batch.pieces);
        for (std::size_t index = 0; index < sketches.size(); ++index)
            batch.placed.push_back(std::make_shared<const PlacedPiece>(
                routePiece(*batch.pieces[index], sketches[index])));
    });
    for (const DotBatch& batch : batches)
        for (std::size_t index = 0; index < batch.placed.size(); ++index)
            used[batch.texts[index]] = batch.placed[index];

    std::vector<std::shared_ptr<const PlacedPiece>> placed;
    placed.reserve(texts.size());
    for (const QByteArray& text : texts)
        placed.push_back(used.value(text));
    const std::scoped_lock lock(m_mutex);
    m_piecesSent += unknown.size();
    if (m_memory.size() > piecesRemembered)
        m_memory.clear();
    m_memory.insert(used);
    return placed;
}

std::size_t Graphviz::piecesSent() const {
    const std::scoped_lock lock(m_mutex);
    return m_piecesSent;
}

} // namespace tapewalk::ui
