// Checksums would stop nearly every change to an archive. So an input that is not itself an archive
// takes the place of recording.json in the sample recording.

#include "engine/formats/files.h"
#include "engine/formats/recording.h"
#include "tests/fuzz/exercise.h"

#include <zip.h>

namespace {

std::string sampleWithManifest(std::string_view manifest) {
    static const std::string sample = tapewalk::readFile(SAMPLE_RECORDING, 1 << 20);
    zip_source_t* whole = zip_source_buffer_create(sample.data(), sample.size(), 0, nullptr);
    zip_source_keep(whole);
    zip_t* archive = zip_open_from_source(whole, 0, nullptr);
    zip_file_add(archive, "recording.json",
                 zip_source_buffer(archive, manifest.data(), manifest.size(), 0), ZIP_FL_OVERWRITE);
    zip_close(archive);
    zip_stat_t written{};
    zip_source_stat(whole, &written);
    std::string bytes(written.size, '\0');
    zip_source_open(whole);
    zip_source_read(whole, bytes.data(), bytes.size());
    zip_source_free(whole);
    return bytes;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
    const std::string_view input(data, size);
    const tapewalk::Recording recording(tapewalk::ZipArchive::fromBytes(
        input.starts_with("PK") ? std::string(input) : sampleWithManifest(input)));
    tapewalk::fuzzing::exercise(recording.toProgram({}));
    return 0;
} catch (const tapewalk::Error&) {
    return 0;
}
