package io.jenkins.plugins.stackorder.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;

/** Python's arithmetic and comparisons. */
final class Operators {
    private static final int MAX_BITS = 4096;

    private Operators() {}

    static boolean holds(String operator, JsonNode a, JsonNode b, Budget budget) {
        return switch (operator) {
            case "==" -> Values.equal(a, b, budget);
            case "!=" -> !Values.equal(a, b, budget);
            case "<" -> Values.compare(a, b, budget) < 0;
            case "<=" -> Values.compare(a, b, budget) <= 0;
            case ">" -> Values.compare(a, b, budget) > 0;
            case ">=" -> Values.compare(a, b, budget) >= 0;
            case "in" -> Values.contains(b, a, budget);
            default -> !Values.contains(b, a, budget);
        };
    }

    static JsonNode apply(String operator, JsonNode a, JsonNode b, Budget budget) {
        if (operator.equals("~") || (operator.equals("+") && a.isTextual() && b.isTextual())) {
            return new Text(budget)
                    .add(Printer.text(a, budget))
                    .add(Printer.text(b, budget))
                    .node();
        }
        if (Values.isNumber(a) && Values.isNumber(b)) {
            return numbers(operator, a, b, budget);
        }
        if (operator.equals("+") && a.isArray() && b.isArray()) {
            List<JsonNode> items = Values.items(a, budget);
            items.addAll(Values.items(b, budget));
            return a instanceof Tuple ? new Tuple(items) : Values.list(items);
        }
        if (operator.equals("*") && (Values.isWhole(a) || Values.isWhole(b))) {
            return Values.isWhole(b) ? repeat(a, Values.index(b), budget) : repeat(b, Values.index(a), budget);
        }
        if (operator.equals("%") && a.isTextual()) {
            return Formats.percent(a.textValue(), b, budget);
        }
        throw new Fault("\"" + operator + "\" cannot join " + Values.kind(a) + " and " + Values.kind(b)
                + ". Use \"~\" to join text, or convert one side with \"| int\" or \"| string\".");
    }

    private static JsonNode repeat(JsonNode value, int times, Budget budget) {
        if (value.isTextual()) {
            return new Text(budget).repeat(value.textValue(), times).node();
        }
        if (!value.isArray()) {
            throw new Fault("\"*\" cannot repeat " + Values.kind(value) + ".");
        }
        budget.items((long) value.size() * times);
        ArrayNode repeated = Values.NODES.arrayNode();
        for (int i = 0; i < times && !value.isEmpty(); i++) {
            value.forEach(repeated::add);
        }
        return repeated;
    }

    private static JsonNode numbers(String operator, JsonNode a, JsonNode b, Budget budget) {
        double x = Values.real(a);
        double y = Values.real(b);
        if (y == 0 && Set.of("/", "//", "%").contains(operator)) {
            throw new Fault("This divides by zero.");
        }
        if (Values.isWhole(a) && Values.isWhole(b) && !operator.equals("/") && !(operator.equals("**") && y < 0)) {
            BigInteger result = wholes(operator, Values.whole(a), Values.whole(b), budget);
            requireSmall(result.bitLength(), budget);
            budget.text(result.bitLength() / Long.SIZE * Long.BYTES);
            return Values.of(result);
        }
        return Values.of(
                switch (operator) {
                    case "+" -> x + y;
                    case "-" -> x - y;
                    case "*" -> x * y;
                    case "/" -> x / y;
                    case "//" -> Math.floor(x / y);
                    case "%" -> x % y != 0 && (x < 0) != (y < 0) ? x % y + y : x % y;
                    default -> Math.pow(x, y);
                });
    }

    private static BigInteger wholes(String operator, BigInteger x, BigInteger y, Budget budget) {
        return switch (operator) {
            case "+" -> x.add(y);
            case "-" -> x.subtract(y);
            case "*" -> x.multiply(y);
            case "//" -> x.subtract(remainder(x, y)).divide(y);
            case "%" -> remainder(x, y);
            default -> {
                requireSmall(Math.max(1, x.abs().bitLength() - 1) * y.doubleValue(), budget);
                yield x.pow(y.intValue());
            }
        };
    }

    /** It has the sign of the divisor. */
    private static BigInteger remainder(BigInteger x, BigInteger y) {
        BigInteger positive = x.mod(y.abs());
        return y.signum() < 0 && positive.signum() != 0 ? positive.add(y) : positive;
    }

    private static void requireSmall(double bits, Budget budget) {
        if (bits > MAX_BITS) {
            throw budget.limit("This number has more than 4,096 bits, the limit.");
        }
    }
}
