#pragma once

#include "engine/formats/lowerings/arguments.h"
#include "engine/formats/recording/frame.h"

namespace tapewalk::recording {

using namespace lowerings;

/// One recorded op, as its lowering sees it. Whatever is asked for and is not there, or is of
/// another kind, throws an Error.
class OpCall {
public:
    /// A position among `args`, or a key of `named`.
    struct Key {
        Key(int position) : position(position) {}
        Key(const char* name) : name(name) {}

        int position = -1;
        std::string_view name;
    };

    OpCall(Frame& frame, const RecordedOp& op) : m_frame(frame), m_op(op) {}

    Frame& frame() const { return m_frame; }
    const RecordedOp& op() const { return m_op; }
    GraphBuilder& builder() const { return m_frame.builder(); }
    /// The type that the framework gave a result.
    TensorType result(std::size_t position = 0) const;
    /// Whether anything reads a result. One that nothing reads may be left out.
    bool wants(std::size_t position) const;

    /// Whether it is given, and is not null.
    bool has(Key key) const;
    bool isValue(Key key) const;
    /// A tensor. A plain number becomes a literal. A leaf's node is made when it is first asked
    /// for, so take operands in statements of their own.
    Value operator[](Key key) const { return valueOf(argument(key)); }
    /// No value if it is null or left out.
    Value optional(Key key) const { return has(key) ? (*this)[key] : Value(); }
    /// It must have at least `rank` axes.
    Value withAxes(Key key, Index rank) const;
    /// In the dtype of the first result.
    Value promoted(Key key) const;
    /// A list of tensors, with no value for each null.
    std::vector<Value> values(Key key) const { return valuesOf(items(key)); }
    /// The same for all of `args`.
    std::vector<Value> operands() const { return valuesOf(m_op.args); }
    std::vector<ValueId> ids(Key key) const;

    double number(Key key) const;
    double number(Key key, double fallback) const { return has(key) ? number(key) : fallback; }
    Index integer(Key key) const { return integerOf(argument(key)); }
    Index integer(Key key, Index fallback) const { return has(key) ? integer(key) : fallback; }
    /// A single integer counts as a list of one, and null as an empty list.
    std::vector<Index> integers(Key key) const { return integersOf(argument(key)); }
    bool flag(Key key) const { return number(key, 0) != 0; }
    /// Empty if it is left out.
    std::string text(Key key) const;
    /// Within [0, rank). A tensor without axes counts as having one.
    Index axis(Key key, Index rank) const;
    std::shared_ptr<const Block> block(Key key) const;

    /// Null if it is left out.
    const Argument& argument(Key key) const;
    std::span<const Argument> items(Key key) const;
    Value valueOf(const Argument& argument) const;
    static Index integerOf(const Argument& argument);
    static std::vector<Index> integersOf(const Argument& argument);

private:
    std::vector<Value> valuesOf(std::span<const Argument> arguments) const;

    Frame& m_frame;
    const RecordedOp& m_op;
};

} // namespace tapewalk::recording
