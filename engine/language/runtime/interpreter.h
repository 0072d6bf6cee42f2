#pragma once

#include "engine/language/runtime/builtin.h"

namespace tapewalk::language {

/// Runs a file, by walking its syntax tree. Statements are in interpreter.cpp, expressions in
/// interpreter_expressions.cpp, calls in interpreter_calls.cpp, and print in
/// interpreter_printing.cpp.
class Interpreter {
public:
    Interpreter(std::string text, GraphBuilder& builder, const ReadOptions& options);

    /// Throws Error, with a place.
    void run();
    Context& context() { return m_context; }
    std::string_view text() const { return m_text; }
    /// What stands in for the outputs if the file names none: a name and a tree, or None.
    std::pair<std::string, Object> lastComputed() const;

    Object call(const Callable& function, Invocation& invocation);
    /// For a caller that has already entered a scope for the function.
    Object callInScope(const Callable& function, Invocation& invocation);
    /// The name of the parameter at a position, or one that is made up.
    std::string parameterName(const Callable& function, std::size_t position) const;
    /// The variable that a positional argument was written as, or nothing.
    std::string argumentName(const Invocation& invocation, std::size_t position) const;
    void refuseDecimalComma(const Invocation& invocation) const;
    Object callBuiltin(const Builtin& builtin, Library library, Arguments::Style style,
                       Invocation& invocation);

private:
    enum class Flow : std::uint8_t { Onward, Break, Continue, Return };

    /// Counts one level for as long as it lives, and throws past the limit.
    class Deeper {
    public:
        Deeper(int& depth, int limit, std::string_view what);
        Deeper(const Deeper&) = delete;
        Deeper& operator=(const Deeper&) = delete;
        ~Deeper() { --m_depth; }

    private:
        int& m_depth;
    };
    /// Makes a new frame the present one for as long as it lives.
    class InFrame {
    public:
        InFrame(Interpreter& interpreter, const Definition& definition, Frame* parent);
        InFrame(const InFrame&) = delete;
        InFrame& operator=(const InFrame&) = delete;
        ~InFrame();

    private:
        Interpreter& m_interpreter;
        Frame* m_outer;
    };
    struct Computed {
        const Expression* target = nullptr;
        Object value;
    };

    void at(const Expression& expression) { m_context.recorder.setPlace(expression.place); }
    Deeper nested();

    Flow execute(const std::vector<Statement>& statements);
    Flow execute(const Statement& statement);
    Flow branch(const Statement& statement);
    Flow loop(const Statement& statement);
    Flow within(const Statement& statement);
    void discard(const Expression& expression);
    void assign(const Statement& statement);
    void augment(const Statement& statement);
    void import(const Statement& statement);
    void remember(const Expression* target, const Object& value, std::size_t nodesBefore);
    /// With `naming`, tensors take the name of the variable.
    void bind(const Expression& target, const Object& value, bool naming);
    void unpack(const Expression& target, const Object& value, bool naming);
    void setAttribute(const Expression& target, const Object& value);
    std::string_view loopName(const Expression& target) const;

    Object evaluate(const Expression& expression);
    Object evaluateCompound(const Expression& expression);
    bool holds(const Expression& condition);
    /// The variable, or null for a name that is not one of the present functions'.
    Object* local(Symbol name);
    Object lookUp(const Expression& name, bool called = false);
    [[noreturn]] void failUndefined(const std::string& name, bool called) const;
    Object binary(const Expression& expression);
    /// Throws for an operation that Python would read otherwise than its writer means it.
    void refuseMisreading(const Expression& operation, const Object& left,
                          const Object& right) const;
    Object chain(const Expression& expression);
    Object logical(const Expression& expression);
    std::vector<Object> evaluateAll(std::span<const Expression* const> expressions);
    Object dict(const Expression& expression);
    Object format(const Expression& expression);
    Object comprehension(const Definition& definition);
    void comprehend(const Definition& definition, std::size_t clause, const Object* first,
                    Collection& into);
    Object closure(const Expression& lambda);
    Object attribute(const Object& whole, const std::string& name);

    Object evaluateCall(const Expression& expression);
    Object callMethod(const Object& receiver, const std::string& name, Invocation& invocation);
    void bindParameters(const Callable& function, const Invocation& invocation);

    /// Computes an argument of print or the like. With `isResult`, it may become an output.
    void show(const Expression& shown, bool isResult);
    bool isPresenter(const Expression& expression) const;
    bool mayChangeSomething(const Expression& expression) const;
    void rememberPrinted(const Expression& shown, const Object& value, std::size_t nodesBefore);

    std::string m_text;
    std::unique_ptr<const Syntax> m_syntax;
    Context m_context;
    /// By symbol: the top level's variables, and what the library has under each name.
    std::vector<Object> m_globals;
    std::vector<Object> m_predefined;
    /// Those of `from module import *`, in order.
    std::vector<std::string> m_openModules;
    /// What each dotted name has turned out to mean.
    std::unordered_map<std::string, Object> m_members;
    Frame* m_frame = nullptr;
    Object m_returned;
    /// The operators that wait for their left operands.
    std::vector<const Expression*> m_waiting;
    int m_calls = 0;
    int m_nesting = 0;
    Computed m_lastComputed;
    Computed m_lastLeaf;
    /// What print has computed since the last result, latest first.
    std::vector<Computed> m_printed;
    /// Why print could not compute a value, if no result has followed.
    std::optional<Error> m_failedPrint;
};

} // namespace tapewalk::language
