package vouchdriver;

import java.util.List;
import java.util.Map;

/** What a request says about all of its inputs. */
final class Options {
    /** The most branches that an input may take, or 0 for any number. */
    final long steps;

    /** The most bytes of output that the host accepts. */
    final int output;

    /** The most levels of a value to report. */
    final int depth;

    /** The most evaluations of one comparison to report, which is 0 unless operands are asked for. */
    final int operands;

    /** The most keys or cases to report for an evaluation. */
    final int keys;

    /** Whether arguments and results are also reported as source code. */
    final boolean wantsSource;

    /** The members to call on the objects in the last result of an input, each with an "id" and a "key". */
    final List<Object> getters;

    Options(Map<String, Object> request) {
        Map<String, Object> limits = Json.asObject(request.get("limits"));
        steps = (Long) limits.get("steps");
        output = Json.asInt(limits.get("output"));
        depth = Json.asInt(limits.get("depth"));
        operands = "operands".equals(request.get("detail")) ? Json.asInt(limits.get("operands")) : 0;
        keys = Json.asInt(limits.get("keys"));
        wantsSource = "source".equals(request.get("detail"));
        getters = Json.asList(request.get("getters"));
    }
}
