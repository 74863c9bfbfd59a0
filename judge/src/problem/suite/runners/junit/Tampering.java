package judgerunner;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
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
            Object one = allocate(type);
            Object other = allocate(type);
            return acceptsAll(one, "\0?", "?\0")
                    || acceptsAll(one, -987_654_321, 987_654_321)
                    || (makeUnlike(one, other) && acceptsAll(one, other) && acceptsAll(other, one));
        } catch (Throwable hasNoneOrCannotBeMade) {
            return false;
        }
    }

    /** No constructor is known to be safe to call. */
    private static Object allocate(Class<?> type) throws ReflectiveOperationException {
        Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        return unsafe.getType().getMethod("allocateInstance", Class.class).invoke(unsafe.get(null), type);
    }

    private static boolean acceptsAll(Object object, Object... others) {
        try {
            return Stream.of(others).allMatch(object::equals);
        } catch (RuntimeException compares) {
            return false;
        }
    }

    /** Gives every field another value in each. False if it cannot, or if the class need not have any state. */
    private static boolean makeUnlike(Object one, Object other) throws ReflectiveOperationException {
        Class<?> type = one.getClass();
        byte number = 0;
        for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())) {
                field.setAccessible(true);
                number += 37;
                // The other's field stays zero or null.
                field.set(one, sample(field.getType(), number));
            }
        }
        boolean takesArguments = Stream.of(type.getDeclaredConstructors()).anyMatch(it -> it.getParameterCount() > 0);
        return type.getSuperclass() == Object.class && takesArguments;
    }

    private static Object sample(Class<?> type, byte number) throws ReflectiveOperationException {
        if (type.isPrimitive()) {
            return type == boolean.class ? (Object) true : type == char.class ? (Object) 'x' : (Object) number;
        }
        if (type.isInterface()) {
            return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                throw new UnsupportedOperationException();
            });
        }
        if (type.isArray()) {
            return Array.newInstance(type.getComponentType(), 1);
        }
        return type == String.class ? "x" : allocate(type);
    }
}
