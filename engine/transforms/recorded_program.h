#pragma once

#include <memory>
#include <string>
#include <vector>

namespace tapewalk {

namespace recording {
struct File;
} // namespace recording

/// One lowering of a recording, as Program and JointGraph tell of it. Their `tracked` lists have an
/// entry for each of the file's values.
struct RecordedProgram {
    std::shared_ptr<const recording::File> file;
    /// The ops that Tapewalk lacks, each once. They can be run only on the recorded numbers.
    std::vector<std::string> opaqueOps;
    /// Whether any leaf holds other numbers than the program's.
    bool changed = false;
};

} // namespace tapewalk
