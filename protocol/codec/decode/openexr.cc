#include "protocol/codec/decode/openexr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <set>
#include <stdexcept>
#include <string>
#include <strings.h>
#include <vector>

namespace {

constexpr int band_rows = 64;
constexpr int longest_side = 1 << 17;

class memory_stream : public Imf::IStream {
  public:
    memory_stream(const uint8_t *data, size_t size) : IStream(""), data_(data), size_(size) {
    }

    bool read(char *to, int count) override {
        if (count < 0 || position_ > size_ || static_cast<size_t>(count) > size_ - position_) {
            throw std::runtime_error("it is cut short");
        }
        std::memcpy(to, data_ + position_, static_cast<size_t>(count));
        position_ += static_cast<size_t>(count);
        return position_ < size_;
    }

    uint64_t tellg() override {
        return position_;
    }

    void seekg(uint64_t position) override {
        position_ = position;
    }

  private:
    const uint8_t *data_;
    size_t size_;
    uint64_t position_ = 0;
};

// The channels for red, green, blue and alpha; "" for one that is absent.
using channel_names = std::array<std::string, 4>;

std::string find_channel(const Imf::ChannelList &list, const std::string &name) {
    for (auto at = list.begin(); at != list.end(); ++at) {
        if (strcasecmp(at.name(), name.c_str()) == 0) {
            return at.name();
        }
    }
    return "";
}

channel_names layer_channels(const Imf::ChannelList &list, const std::string &prefix) {
    channel_names names = {find_channel(list, prefix + "R"), find_channel(list, prefix + "G"),
                           find_channel(list, prefix + "B"), find_channel(list, prefix + "A")};
    if (names[0].empty()) {
        names[0] = find_channel(list, prefix + "Y");
    }
    return names;
}

// Those outside any layer, else Blender's finished picture, else the first layer with colours.
channel_names choose_channels(const Imf::ChannelList &list) {
    channel_names names = layer_channels(list, "");
    bool in_layer = names[0].empty();
    std::set<std::string> layers;
    list.layers(layers);
    for (const std::string &layer : layers) {
        if (in_layer && (names[0].empty() || layer.find("Combined") != std::string::npos)) {
            names = layer_channels(list, layer + ".");
        }
    }
    auto first = list.begin();
    if (names[0].empty() && first != list.end() && ++first == list.end()) {
        names = {list.begin().name()};
    }
    return names;
}

int64_t span(int first, int last) {
    return static_cast<int64_t>(last) - first + 1;
}

// Calls `fill` for bands of the data window's rows, and copies what lies in the display window.
template <typename Fill> void read_bands(const Imf::Header &header, float *pixels, Fill fill) {
    const Imath::Box2i data = header.dataWindow();
    const Imath::Box2i shown = header.displayWindow();
    const int64_t width = span(data.min.x, data.max.x);
    const int left = std::max(data.min.x, shown.min.x);
    const int64_t count = span(left, std::min(data.max.x, shown.max.x));
    const int bottom = std::min(data.max.y, shown.max.y);
    std::vector<float> band(static_cast<size_t>(4 * width * band_rows));
    for (int top = std::max(data.min.y, shown.min.y); count > 0 && top <= bottom;
         top += band_rows) {
        const int last = std::min(top + band_rows - 1, bottom);
        fill(Imath::Box2i({data.min.x, top}, {data.max.x, last}), band.data());
        for (int y = top; y <= last; y++) {
            int64_t place = (y - shown.min.y) * span(shown.min.x, shown.max.x) + left - shown.min.x;
            std::copy_n(band.data() + 4 * ((y - top) * width + left - data.min.x), 4 * count,
                        pixels + 4 * place);
        }
    }
}

void read_channels(Imf::InputPart part, const channel_names &names, float *pixels) {
    read_bands(part.header(), pixels, [&](const Imath::Box2i &box, float *band) {
        const auto width = static_cast<size_t>(span(box.min.x, box.max.x));
        Imf::FrameBuffer frame;
        for (size_t at = 0; at < names.size(); at++) {
            frame.insert(names[at].empty() ? "absent " + std::to_string(at) : names[at],
                         Imf::Slice::Make(Imf::FLOAT, band + at, box, 4 * sizeof(float),
                                          4 * sizeof(float) * width, 1, 1, at == 3 ? 1 : 0));
        }
        part.setFrameBuffer(frame);
        part.readPixels(box.min.y, box.max.y);
        for (size_t at = 0; names[1].empty() && names[2].empty() && at < width * band_rows; at++) {
            band[4 * at + 1] = band[4 * at + 2] = band[4 * at];
        }
    });
}

// Only this interface makes colours of luminance and subsampled chroma.
void read_chroma(memory_stream &stream, float *pixels) {
    stream.seekg(0);
    Imf::RgbaInputFile file(stream, 0);
    read_bands(file.header(), pixels, [&](const Imath::Box2i &box, float *band) {
        std::vector<Imf::Rgba> row(static_cast<size_t>(span(box.min.x, box.max.x)));
        file.setFrameBuffer(row.data() - box.min.x, 1, 0);
        for (int y = box.min.y; y <= box.max.y; y++) {
            file.readPixels(y);
            for (const Imf::Rgba &pixel : row) {
                band = std::copy_n(std::array<float, 4>{pixel.r, pixel.g, pixel.b, pixel.a}.data(),
                                   4, band);
            }
        }
    });
}

void describe(const Imf::Header &header, ff_openexr_facts *facts) {
    facts->width = span(header.displayWindow().min.x, header.displayWindow().max.x);
    facts->height = span(header.displayWindow().min.y, header.displayWindow().max.y);
    facts->has_primaries = Imf::hasChromaticities(header);
    if (facts->has_primaries) {
        const Imf::Chromaticities &points = Imf::chromaticities(header);
        float *to = facts->primaries;
        for (const Imath::V2f &point : {points.red, points.green, points.blue, points.white}) {
            *to++ = point.x;
            *to++ = point.y;
        }
    }
}

// The library sizes its tables and buffers from a header before it looks at any pixels.
bool limit_sizes() {
    Imf::Header::setMaxImageSize(longest_side, longest_side);
    Imf::Header::setMaxTileSize(longest_side / 8, longest_side / 8);
    return true;
}

void read_file(memory_stream &stream, ff_openexr_facts *facts, float *pixels) {
    [[maybe_unused]] static const bool limited = limit_sizes();
    Imf::MultiPartInputFile file(stream, 0);
    for (int part = 0; part < file.parts(); part++) {
        const Imf::Header &header = file.header(part);
        const channel_names names = choose_channels(header.channels());
        if (names[0].empty() || (header.hasType() && Imf::isDeepData(header.type()))) {
            continue;
        }
        describe(header, facts);
        if (pixels && part == 0 && header.channels().findChannel("RY")) {
            read_chroma(stream, pixels);
        } else if (pixels) {
            read_channels(Imf::InputPart(file, part), names, pixels);
        }
        return;
    }
    throw std::runtime_error("it is deep, or has no R or Y channel");
}

} // namespace

bool ff_openexr_read(const uint8_t *data, size_t size, ff_openexr_facts *facts, float *pixels) {
    try {
        memory_stream stream(data, size);
        read_file(stream, facts, pixels);
        return true;
    } catch (const std::exception &failure) {
        const char *named = std::strstr(failure.what(), "\"\". "); // after the file's empty name
        std::snprintf(facts->cause, sizeof facts->cause, "%s",
                      named ? named + std::strlen("\"\". ") : failure.what());
        return false;
    }
}
