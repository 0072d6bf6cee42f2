#include "ui/export/python_ops.h"

#include "engine/graph/op.h"
#include "engine/tensor/number_text.h"
#include "ui/export/python_forms.h"

#include <QByteArray>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tapewalk::ui {

namespace {

constexpr Index mostListedElements = 400;

std::string numpyName(DType dtype) {
    return dtype == DType::Bool
               ? "bool"
               : fmt::format("{}{}", isFloat(dtype) ? "float" : "int", 8 * sizeOf(dtype));
}

std::string pythonNumber(double value, DType dtype) {
    if (!isFloat(dtype))
        return fmt::format("{:.0f}", value);
    if (!std::isfinite(value))
        return std::isnan(value) ? "math.nan" : value > 0 ? "math.inf" : "-math.inf";
    std::string text = value == 0 && std::signbit(value) ? "-0" : formatExact(value, dtype);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string pythonList(std::span<const Index> values) {
    return fmt::format("[{}]", fmt::join(values, ", "));
}

std::string pythonTuple(std::span<const Index> values) {
    return fmt::format("({}{})", fmt::join(values, ", "), values.size() == 1 ? "," : "");
}

std::string nestedLists(const Tensor& tensor, std::size_t axis, Index& position) {
    if (axis == tensor.shape().size())
        return tensor.dtype() == DType::I64 ? std::to_string(tensor.data<Index>()[position++])
                                            : pythonNumber(tensor.at(position++), tensor.dtype());
    std::vector<std::string> items(tensor.shape()[axis]);
    std::ranges::generate(items, [&] { return nestedLists(tensor, axis + 1, position); });
    return fmt::format("[{}]", fmt::join(items, ", "));
}

/// Fills in one node's form. It reads attributes as the ops' own sources lay them out.
class FormFiller {
public:
    FormFiller(const Graph& graph, const ComputeNode& node, Framework framework,
               const std::function<std::string(NodeId)>& nameOf)
        : m_graph(graph), m_node(node), m_ints(node.attributes.ints), m_framework(framework),
          m_nameOf(nameOf) {}

    std::string fill(std::string_view form) const {
        std::string text;
        while (!form.empty()) {
            std::size_t used = 1;
            if (form.starts_with("xp.")) {
                text += m_framework == Framework::Torch ? "torch" : "jnp";
                used = 2;
            } else if (form[0] == '$' || form[0] == '#') {
                text += form[1] == '*' ? allOperands() : operand(form[1] - '0', form[0] == '#');
                used = 2;
            } else if (form[0] == '{') {
                used = form.find('}') + 1;
                text += field(form.substr(1, used - 2));
            } else {
                text += form[0];
            }
            form.remove_prefix(used);
        }
        return text;
    }

private:
    std::string operand(std::size_t position, bool mayBePlain) const {
        const ComputeNode& input = m_graph[m_node.inputs[position]];
        if (!input.isLiteral())
            return m_nameOf(input.id);
        const auto isLiteral = [this](NodeId id) { return m_graph[id].isLiteral(); };
        if (!mayBePlain || std::ranges::all_of(m_node.inputs, isLiteral))
            return pythonTensor(Tensor::scalar(input.attributes.real, input.type.dtype));
        const std::string number = pythonNumber(input.attributes.real, input.type.dtype);
        return number.starts_with('-') ? "(" + number + ")" : number;
    }

    std::string allOperands() const {
        std::vector<std::string> operands;
        while (operands.size() < m_node.inputs.size())
            operands.push_back(operand(operands.size(), false));
        return fmt::format("{}", fmt::join(operands, ", "));
    }

    std::string field(std::string_view name) const {
        if (name == "shape" || name == "list")
            return pythonList(name == "list" ? m_ints : m_node.type.shape);
        if (name == "dtype")
            return numpyName(m_node.type.dtype);
        if (name == "real" || name == "bits")
            return pythonNumber(name == "real" ? m_node.attributes.real
                                               : std::bit_cast<double>(m_ints[1]),
                                DType::F64);
        if (name == "0" || name == "1" || name == "axis")
            return std::to_string(m_ints[name == "0" ? 0 : 1]);
        if (name == "part")
            return subscript();
        if (name == "widths")
            return widths();
        if (name == "window")
            return window();
        Axes axes(m_ints.begin() + 1, m_ints.end());
        if (name == "over")
            return "axis=" + pythonTuple(axes) + (m_ints[0] != 0 ? ", keepdims=True" : "");
        for (Index& axis : axes)
            axis -= name == "labels";
        return pythonTuple(axes);
    }

    /// A slice has five integers for each axis: the whole size, start, count, step and drop.
    std::string subscript() const {
        std::vector<std::string> entries;
        Axes flipped;
        Index kept = 0;
        for (auto axis = m_ints.begin(); axis != m_ints.end(); axis += 5) {
            const Index count = axis[2];
            const Index step = std::abs(axis[3]);
            const Index first = axis[3] < 0 ? axis[1] - (count - 1) * step : axis[1];
            if (axis[4] != 0) {
                entries.push_back(std::to_string(first));
                continue;
            }
            // PyTorch has no negative steps.
            if (axis[3] < 0)
                flipped.push_back(kept);
            ++kept;
            entries.push_back(count == axis[0]
                                  ? ":"
                                  : fmt::format("{}:{}{}", first, first + count * step,
                                                step == 1 ? "" : fmt::format(":{}", step)));
        }
        std::string text = fmt::format("[{}]", fmt::join(entries, ", "));
        if (flipped.empty())
            return text;
        if (m_framework == Framework::Torch)
            return text + ".flip(" + pythonList(flipped) + ")";
        entries.assign(flipped.back() + 1, ":");
        for (const Index axis : flipped)
            entries[axis] = "::-1";
        return fmt::format("{}[{}]", text, fmt::join(entries, ", "));
    }

    std::string widths() const {
        std::vector<std::string> pairs;
        for (auto axis = m_ints.begin(); axis != m_ints.end(); axis += 5)
            pairs.push_back(fmt::format("[{}, {}]", axis[1], axis[0] - axis[1] - axis[2]));
        return fmt::format("[{}]", fmt::join(pairs, ", "));
    }

    /// After the rank and the groups, each of three axes has six integers: the input's and the
    /// output's size, the window's size, stride and dilation, and the padding before.
    std::string window() const {
        Shape size, stride, dilation;
        std::vector<std::string> padding;
        for (auto axis = m_ints.end() - 6 * m_ints[0]; axis != m_ints.end(); axis += 6) {
            size.push_back(axis[2]);
            stride.push_back(axis[3]);
            dilation.push_back(axis[4]);
            const Index reached = (axis[1] - 1) * axis[3] + (axis[2] - 1) * axis[4] + 1;
            padding.push_back(
                fmt::format("[{}, {}]", axis[5], std::max<Index>(reached - axis[5] - axis[0], 0)));
        }
        return fmt::format(
            "size={}, stride={}, dilation={}, padding=[{}]{}", pythonList(size), pythonList(stride),
            pythonList(dilation), fmt::join(padding, ", "),
            m_node.op->name.starts_with("conv") ? fmt::format(", groups={}", m_ints[1]) : "");
    }

    const Graph& m_graph;
    const ComputeNode& m_node;
    const std::vector<Index>& m_ints;
    Framework m_framework;
    const std::function<std::string(NodeId)>& m_nameOf;
};

const PythonForm* formOf(const Graph& graph, const ComputeNode& node) {
    const std::string name(node.op->name);
    const std::pair<std::string_view, bool> cases[] = {
        {"/affine", node.inputs.size() == 3},
        {"/by a number", !node.isLeaf() && graph[node.inputs.back()].isLiteral()},
        {"/reversed", node.attributes.real != 0},
        {"/one axis", node.attributes.ints.size() == 2}};
    for (const auto& [suffix, applies] : cases)
        if (const PythonForm* form = applies ? findPythonForm(name + std::string(suffix)) : nullptr)
            return form;
    return findPythonForm(name);
}

} // namespace

bool hasPythonForm(const Op& op) {
    return findPythonForm(op.name) != nullptr;
}

std::string pythonExpression(const Graph& graph, const ComputeNode& node, Framework framework,
                             const std::function<std::string(NodeId)>& nameOf) {
    const PythonForm* form = formOf(graph, node);
    if (!form)
        throw Error(fmt::format("the op {} cannot be written in Python", node.op->name),
                    node.origin.place);
    const std::string_view text =
        framework == Framework::Jax && !form->jax.empty() ? form->jax : form->torch;
    const bool takesAxes =
        text.find("{over}") != std::string::npos || text.find("{axes}") != std::string::npos;
    if (!takesAxes || node.attributes.ints.size() > 1)
        return FormFiller(graph, node, framework, nameOf).fill(text);

    // To PyTorch, no axes mean all of them. A new axis of size 1 is the same as none.
    ComputeNode widened = node;
    widened.attributes.ints = {1, -1};
    const std::function<std::string(NodeId)> withAxis = [&](NodeId id) {
        return nameOf(id) + "[..., None]";
    };
    return "(" + FormFiller(graph, widened, framework, withAxis).fill(text) + ")[..., 0]";
}

std::string pythonTensor(const Tensor& tensor) {
    const std::string dtype = numpyName(tensor.dtype());
    if (tensor.size() == 0)
        return fmt::format("tensor(np.zeros({}), \"{}\")", pythonList(tensor.shape()), dtype);
    if (Index position = 0; tensor.size() <= mostListedElements)
        return fmt::format("tensor({}, \"{}\")", nestedLists(tensor, 0, position), dtype);
    const QByteArray text =
        QByteArray::fromRawData(tensor.data<char>(), tensor.type().bytes()).toBase64();
    return fmt::format("tensor(decode(\"{0}\", \"{1}\", {2}), \"{1}\")", text.constData(), dtype,
                       pythonList(tensor.shape()));
}

} // namespace tapewalk::ui
