/* class NotThis { */
package a.b;

import static java.lang.Math.*;
import java.util.
    List;

/** Has what is easy to misread. */
@SuppressWarnings({"a", "}"})
public sealed class Awkward<T extends Comparable<T>> permits Awkward.Open {
    static final String GLOB = "src/*.java", OTHER = "**/test_*.java";
    static final char BRACE = '{', QUOTE = '\'', SLASH = '\\';
    static final String BLOCK = """
        class Fake { \""" // no comment
        """;
    java.util.Map<String, List<int[]>> map = new java.util.HashMap<String, List<int[]>>(),
        second;
    boolean less = 1 < 2, more = 3 > 2;
    int grid[][] = {{1, 2}, {3}}, größe;
    Class<?> type = Awkward.class;
    Object record = null;
    java.util.function.Supplier<Object> make = Object::new;
    Runnable task = new Runnable() {
        int runs;

        @Override
        public void run() {}
    };

    static {
        class Local {
            Local() {}
        }
    }

    private <U> Awkward(U value) {};

    @Deprecated(since = "9")
    static <A, B> int[] pair(A a, B b)[] throws Exception, Error {
        int[] numbers = new int[] {1};
        record Point(int x,
                     int y) {
            Point {}
        }
        return null;
    }

    non-sealed class Open extends Awkward<T> {}

    private enum Op {
        @Deprecated
        PLUS(1) {
            int apply() { return 1; }
        },
        MINUS(2),
        ;

        Op(int n) {}
    }

    @interface Marks {
        int[] value() default {1, 2};
        String name();
    }
}

enum Bare { A, B }

interface Shape {
    double area();

    default boolean isEmpty() { return area() == 0; }
}
