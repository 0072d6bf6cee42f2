#include "engine/language/syntax/messages.h"
#include "engine/language/syntax/parser.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tapewalk::language {
namespace {

constexpr std::pair<std::string_view, std::string_view> missingStatements[] = {
    {"class", "write a function, and keep its weights in a list or a dict of input(…)"},
    {"try", "leave it out"},
    {"raise", "write assert"},
    {"del", "leave it out"},
    {"global", "return the value instead"},
    {"nonlocal", "return the value instead"},
    {"yield", "return a list instead"}};

} // namespace

Statement Parser::finished(Statement statement, const Token& first) {
    countParts(2);
    statement.place = {first.place.line, first.place.column, m_previous.place.endLine,
                       m_previous.place.endColumn};
    statement.extent = {first.extent.begin, m_previous.extent.end};
    return statement;
}

void Parser::declare(const Expression& target, Definition* owner) {
    if (target.kind == Kind::Name) {
        if (owner)
            owner->variables.emplace(target.symbol, owner->variables.size());
    } else if (target.kind == Kind::Tuple || target.kind == Kind::List ||
               target.kind == Kind::Starred) {
        for (const Expression* part : target.operands)
            declare(*part, owner);
    } else if (target.kind == Kind::Call) {
        failAt(target.place,
               "found a call before '='; to define a function, write def {}: return …",
               target.extent.of(m_text));
    } else if (target.kind != Kind::Subscript && target.kind != Kind::Attribute) {
        failAt(target.place, "found an expression where a variable's name was expected");
    }
}

void Parser::markUnreadUpdate(Symbol variable, const Token& blockStart) {
    // Within a further loop, the next round may read it.
    if (const auto last = m_lastUpdates.find(variable);
        last != m_lastUpdates.end() && last->second.loops == m_loops &&
        last->second.expression->extent.begin > blockStart.extent.begin)
        last->second.expression->unread = true;
}

void Parser::markUnreadUpdates(const Expression& target, const Token& blockStart) {
    if (target.kind == Kind::Name)
        markUnreadUpdate(target.symbol, blockStart);
    else if (target.kind == Kind::Tuple || target.kind == Kind::List)
        for (const Expression* part : target.operands)
            markUnreadUpdates(*part, blockStart);
}

std::vector<Statement> Parser::file() {
    std::vector<Statement> statements;
    while (m_token.kind != Token::Kind::End)
        line(statements);
    return statements;
}

void Parser::line(std::vector<Statement>& into) {
    if (m_token.kind == Token::Kind::Indent)
        failAt(m_token.place, "this line is indented, but the one above opens no block; {}",
               adviceOnTwoLines);
    if (m_token.is("if"))
        into.push_back(conditional());
    else if (m_token.is("for") || m_token.is("while"))
        into.push_back(loop());
    else if (m_token.is("with"))
        into.push_back(within());
    else if (m_token.is("def") || m_token.is("@"))
        into.push_back(function());
    else
        simpleStatements(into);
}

void Parser::simpleStatements(std::vector<Statement>& into) {
    do {
        const Token first = m_token;
        if (m_token.is("import") || m_token.is("from"))
            imports(into);
        else
            into.push_back(finished(simpleStatement(), first));
    } while (accept(";") && m_token.kind != Token::Kind::Newline);
    if (m_token.kind != Token::Kind::Newline)
        failExpecting("an operator or the end of the line");
    take();
}

Statement Parser::simpleStatement() {
    // Python would take a line of "- b" for a value of its own, and leave it out of the one above.
    if (m_token.is("+") || m_token.is("-") || m_token.is("*") || m_token.is("/"))
        if (Lexer rest = m_lexer; !m_token.is("*") || (rest.next(), !rest.next().is(",")))
            failAt(m_token.place, "a line cannot begin with '{}'; {}{}", m_token.text,
                   adviceOnTwoLines, m_token.is("-") ? ", and to negate one, write y = -x" : "");
    if (m_token.is(">") || m_token.is("//"))
        failAt(m_token.place,
               "a line cannot begin with '{}'; leave out prompts, and begin a "
               "comment with '#'",
               m_token.text);
    if (m_token.kind != Token::Kind::Keyword)
        return assignment();
    for (const auto& [keyword, advice] : missingStatements)
        if (m_token.is(keyword))
            failAt(m_token.place, "the language has no '{}'; {}", keyword, advice);
    if ((m_token.is("break") || m_token.is("continue")) && m_loops == 0)
        failAt(m_token.place, "found '{}' outside a loop", m_token.text);
    if (m_token.is("return") && !m_function)
        failAt(m_token.place, "found 'return' outside a function; write output(…)");
    if (accept("pass"))
        return {Statement::Kind::Pass};
    if (accept("break"))
        return {Statement::Kind::Break};
    if (accept("continue"))
        return {Statement::Kind::Continue};
    if (accept("return"))
        return {.kind = Statement::Kind::Return,
                .value = atExpression() ? tupleOf(&Parser::item) : nullptr};
    if (!accept("assert"))
        return assignment();
    Statement assertion{.kind = Statement::Kind::Assert, .value = expression()};
    if (accept(","))
        expression();
    return assertion;
}

Statement Parser::assignment() {
    const Token first = m_token;
    const Expression* value = tupleOf(&Parser::item);
    if (value->kind == Kind::Name && accept(":")) {
        expression(); // A type, which means nothing here.
        if (!m_token.is("="))
            failExpecting("'='");
    }
    if (m_token.kind == Token::Kind::Punctuation && m_token.text.size() > 1)
        for (auto op = Operator::Add; op <= Operator::Or; op = Operator(static_cast<int>(op) + 1)) {
            if (!accept(std::string(spellingOf(op)) + '='))
                continue;
            declare(*value, m_function);
            Expression* update = make(Kind::Binary, first, {value, expression()});
            update->op = op;
            if (value->kind == Kind::Name)
                m_lastUpdates[value->symbol] = {update, m_loops};
            return {.kind = Statement::Kind::Augment,
                    .targets = update->operands.first(1),
                    .value = update};
        }
    Expressions targets;
    while (accept("=")) {
        declare(*value, m_function);
        targets.push_back(std::exchange(value, tupleOf(&Parser::item)));
    }
    if (value->kind == Kind::Tuple && !value->bracketed && targets.size() == 1 &&
        targets[0]->kind == Kind::Name)
        refuseDecimalComma(value->operands, m_text);
    return {.kind = targets.empty() ? Statement::Kind::Expression : Statement::Kind::Assign,
            .targets = stored(targets),
            .value = value};
}

std::string Parser::dottedName() {
    std::string path = m_syntax.spellings[takeName("a module's name")];
    while (accept("."))
        (path += '.') += m_syntax.spellings[takeName("a module's name")];
    return path;
}

void Parser::imports(std::vector<Statement>& into) {
    const Token first = take();
    std::string package;
    if (first.is("from")) {
        package = dottedName();
        expect("import");
        if (accept("*"))
            return into.push_back(
                finished({.kind = Statement::Kind::Import, .value = text(first, package)}, first));
        package += '.';
    }
    const bool bracketed = accept("(");
    do {
        Token named = m_token;
        std::string path = dottedName();
        if (accept("as")) {
            named = m_token;
            takeName("a name");
        } else {
            path = named.text;
        }
        Expression* target = make(Kind::Name, named);
        target->symbol = m_syntax.intern(named.text);
        declare(*target, m_function);
        const Expression* targets[] = {target};
        into.push_back(finished({.kind = Statement::Kind::Import,
                                 .targets = stored(targets),
                                 .value = text(first, package + path)},
                                first));
    } while (accept(",") && !m_token.is(")"));
    if (bracketed)
        expect(")");
}

std::vector<Statement> Parser::block() {
    const Level level(*this);
    expect(":");
    std::vector<Statement> body;
    if (m_token.kind != Token::Kind::Newline) {
        simpleStatements(body);
        return body;
    }
    const SourceSpan colon = m_previous.place;
    take();
    if (m_token.kind != Token::Kind::Indent)
        failAt(colon, "expected an indented block below this ':'");
    take();
    while (m_token.kind != Token::Kind::Dedent)
        line(body);
    take();
    return body;
}

Statement Parser::conditional() {
    const Token first = m_token;
    Statement statement{Statement::Kind::If};
    for (bool more = true; more;) {
        const Token keyword = take();
        const Expression* condition = keyword.is("else") ? nullptr : expression();
        statement.body.push_back(finished(
            {.kind = Statement::Kind::Branch, .value = condition, .body = block()}, keyword));
        more = condition && (m_token.is("elif") || m_token.is("else"));
    }
    return finished(std::move(statement), first);
}

Statement Parser::loop() {
    const Token first = take();
    Statement statement{first.is("for") ? Statement::Kind::For : Statement::Kind::While};
    if (first.is("for")) {
        const Expression* targets[] = {tupleOf(&Parser::target)};
        declare(*targets[0], m_function);
        statement.targets = stored(targets);
        expect("in");
    }
    statement.value = tupleOf(&Parser::item);
    ++m_loops;
    statement.body = block();
    for (const Expression* target : statement.targets)
        markUnreadUpdates(*target, first);
    --m_loops;
    return finished(std::move(statement), first);
}

Statement Parser::within() {
    const Token first = take();
    Statement statement{.kind = Statement::Kind::With, .value = expression()};
    if (!m_token.is(":"))
        failAt(first.place, "only torch.no_grad() and its like can follow 'with'");
    statement.body = block();
    return finished(std::move(statement), first);
}

Statement Parser::function() {
    const Token first = m_token;
    Expressions decorators;
    while (accept("@")) {
        checkDepth(static_cast<int>(decorators.size()) + m_depth);
        decorators.push_back(expression());
        if (take().kind != Token::Kind::Newline)
            failExpecting("'def' in the line below a decorator");
    }
    const Token keyword = m_token;
    expect("def");
    if (m_token.kind != Token::Kind::Name)
        failExpecting("the function's name");
    const Expression* targets[] = {name()};
    declare(*targets[0], m_function);
    Definition& definition = m_syntax.definitions.emplace_back();
    definition.name = m_syntax.spelling(*targets[0]);
    expect("(");
    parameters(definition, ")");
    expect(")");
    Expression* value = make(Kind::Lambda, keyword);
    value->definition = &definition;
    for (const Expression* decorator : std::views::reverse(decorators)) {
        value = make(Kind::Call, first, {decorator, value});
        value->place = decorator->place;
    }
    if (accept("->"))
        expression();
    Definition* const outer = std::exchange(m_function, &definition);
    const int outerLoops = std::exchange(m_loops, 0);
    definition.body = block();
    for (const Definition::Parameter& parameter : definition.parameters)
        markUnreadUpdate(parameter.name, first);
    m_function = outer;
    m_loops = outerLoops;
    return finished({.kind = Statement::Kind::Define, .targets = stored(targets), .value = value},
                    first);
}

void Parser::parameters(Definition& definition, std::string_view closer) {
    for (bool keywordOnly = false; !m_token.is(closer);) {
        const bool star = accept("*");
        if (!star || !m_token.is(",")) {
            Definition::Parameter parameter{takeName("a parameter's name"), nullptr, star,
                                            keywordOnly};
            if (!definition.variables.emplace(parameter.name, definition.variables.size()).second)
                failAt(m_previous.place, "the parameter '{}' is named twice", m_previous.text);
            if (closer != ":" && accept(":"))
                expression();
            if (accept("="))
                parameter.fallback = expression();
            definition.parameters.push_back(parameter);
        }
        keywordOnly |= star;
        if (!accept(","))
            break;
    }
}

} // namespace tapewalk::language
