import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Scanner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Stands for a typical side. It is built and called once when the driver is compiled, so that
 * the classes which the compiler and the JVM need for such code end up in their archives.
 */
public final class Sample {
    private static final Map<String, Integer> WEIGHTS = Map.of("a", 1);

    private Sample() {}

    private enum Size { SMALL, LARGE }

    /** Uses the commonest parts of the language and its library, to no other end. */
    public static List<String> summarize(String text, List<Long> numbers) {
        Map<String, Integer> counts = new TreeMap<>();
        for (String word : text.toLowerCase(Locale.ROOT).split("\\s+")) {
            if (!word.isEmpty() && word.charAt(0) != '#') {
                counts.merge(word, WEIGHTS.getOrDefault(word, 0) * 2, Integer::sum);
            }
        }
        List<String> lines = new ArrayList<>();
        try (Scanner scanner = new Scanner(text)) {
            lines.add(scanner.next() + ": " + scanner.nextInt());
        } catch (IllegalStateException e) {
            throw new IllegalArgumentException("cannot read " + text, e);
        }
        switch (numbers.size() > 1 ? Size.LARGE : Size.SMALL) {
            case SMALL:
                lines.add(String.format("%d %.2f", counts.size(), BigDecimal.ONE.doubleValue()));
                break;
            default:
                break;
        }
        lines.add(numbers.stream()
            .filter(n -> n > 0)
            .map(n -> "#" + n)
            .sorted(Comparator.comparing(String::length))
            .collect(Collectors.joining()));
        return lines;
    }
}
