package vouchdriver;

import java.util.Map;

/** What a request says about all of its inputs. */
final class Options {
    /** The most statements that an input may run, or 0 for any number. */
    final long steps;

    /** The most bytes of output that the host accepts. */
    final int output;

    /** The most levels of a value to report. */
    final int depth;

    /** Whether arguments and results are also reported as source code. */
    final boolean wantsSource;

    Options(Map<String, Object> request) {
        Map<String, Object> limits = Json.asObject(request.get("limits"));
        steps = (Long) limits.get("steps");
        output = Json.asInt(limits.get("output"));
        depth = Json.asInt(limits.get("depth"));
        wantsSource = "source".equals(request.get("detail"));
    }
}
