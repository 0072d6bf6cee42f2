#include "engine/formats/recording/distance.h"

#include <cmath>
#include <limits>

namespace tapewalk::recording {

Distance::Distance(const Tensor& found, const Tensor& expected) {
    const Tensor same = expected.cast(found.dtype());
    visitDType(found.dtype(), [&]<typename T>(T) {
        const T* ours = found.data<T>();
        const T* theirs = same.data<T>();
        // Wide enough for the squares of doubles.
        long double differences = 0, sizes = 0;
        for (Index i = 0, count = found.size(); i < count; ++i) {
            const auto a = static_cast<double>(ours[i]), b = static_cast<double>(theirs[i]);
            if (std::isfinite(a) && std::isfinite(b)) {
                differences += static_cast<long double>(a - b) * (a - b);
                sizes += static_cast<long double>(b) * b;
            } else if (std::isfinite(a) || std::isfinite(b)) {
                difference = std::numeric_limits<double>::infinity();
            }
        }
        difference += static_cast<double>(std::sqrt(differences));
        size = static_cast<double>(std::sqrt(sizes));
    });
}

} // namespace tapewalk::recording
