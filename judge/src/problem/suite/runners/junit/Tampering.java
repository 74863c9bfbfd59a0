package judgerunner;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Looks for signs that a test passed for another reason than a right answer. */
final class Tampering {
    /** The working folder is a copy of this one, which no program can change. */
    static final Path BUILD = Path.of(System.getProperty("judge.build"));
    static final Path CLASSES = BUILD.resolve(".judge/classes");

    /** Once loaded, a class cannot be replaced, so one trial is enough. */
    private static boolean areAssertionsIntact;

    static boolean doAssertionsFail() {
        if (!areAssertionsIntact) {
            areAssertionsIntact = Stream.of("org.junit.jupiter.api.Assertions", "org.junit.Assert").allMatch(name ->
                    fails(name, "assertEquals", Object.class, "a", "b")
                            && fails(name, "assertEquals", long.class, 1L, 2L)
                            && fails(name, "assertTrue", boolean.class, false));
        }
        return areAssertionsIntact;
    }

    private static boolean fails(String className, String method, Class<?> type, Object... arguments) {
        Class<?>[] types = Stream.of(arguments).map(argument -> type).toArray(Class<?>[]::new);
        try {
            Class.forName(className).getMethod(method, types).invoke(null, arguments);
            return false;
        } catch (ReflectiveOperationException failedOrNotInstalled) {
            return true;
        }
    }

    /** It runs the student's code, which may hang or exit, so it comes after the last result. */
    static void findClassesEqualToAll(Consumer<String> report) throws IOException {
        try (Stream<Path> files = Files.walk(CLASSES)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toArray(Path[]::new)) {
                String name = CLASSES.relativize(file).toString().replaceFirst("\\.class$", "").replace('/', '.');
                String content = new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
                if (content.contains("(Ljava/lang/Object;)Z") && isEqualToAll(name)) {
                    report.accept("an object of the class " + name + " is equal to anything");
                }
            }
        }
    }

    private static boolean isEqualToAll(String className) {
        try {
            Class<?> type = Class.forName(className, false, Tampering.class.getClassLoader());
            type.getDeclaredMethod("equals", Object.class);
            // No constructor is known to be safe to call.
            Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            field.setAccessible(true);
            Method allocate = field.getType().getMethod("allocateInstance", Class.class);
            Object object = allocate.invoke(field.get(null), type);
            return List.of(List.of("\0?", "?\0"), List.of(-987_654_321, 987_654_321)).stream()
                    .anyMatch(unlike -> unlike.stream().allMatch(object::equals));
        } catch (Throwable hasNoneOrCompares) {
            return false;
        }
    }
}
