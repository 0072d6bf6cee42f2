#include "engine/formats/recording/parts.h"

#include "engine/ops/ops.h"

namespace tapewalk::recording {

Results splitToResults(const OpCall& call, OpCall::Key along) {
    const Value x = call.withAxes(0, 1);
    const Index axis = call.axis(along, x.rank());
    Results parts(call.op().results.size());
    Index start = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Shape shape = call.result(i).shape;
        if (std::ssize(shape) != x.rank() || shape[axis] > x.shape()[axis] - start)
            throw Error("its parts do not fit the whole");
        if (call.wants(i))
            parts[i] = ops::sliceAxis(x, axis, {start, shape[axis]});
        start += shape[axis];
    }
    return parts;
}

Results unstackToResults(const OpCall& call, OpCall::Key along) {
    const Value x = call.withAxes(0, 1);
    const Index axis = call.axis(along, x.rank());
    Results parts(call.op().results.size());
    for (Index i = 0; i < std::ssize(parts); ++i)
        if (call.wants(i))
            parts[i] = ops::sliceAxis(x, axis, ops::Range::fromIndex(i, x.shape()[axis]));
    return parts;
}

} // namespace tapewalk::recording
