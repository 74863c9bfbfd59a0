// Lists the tests of Catch2, version 2 or 3, or runs one, for each_test.c.

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#define INFO_OF(test) (test).getTestCaseInfo()
#else
// Compiling all of version 2 takes many seconds, so its library is used where there is one.
#ifdef HAS_Catch2WithMain
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#else
#define CATCH_CONFIG_RUNNER
#endif
#include <catch2/catch.hpp>
#define INFO_OF(test) (test)
#endif

#include <cstdio>
#include <iostream>
#include <string>

#if CATCH_VERSION_MAJOR == 2 && defined(HAS_Catch2WithMain)
extern "C" int __real_main(int count, const char **arguments);
#define RUN __real_main
#else
#define RUN Catch::Session().run
#endif

extern "C" int framework_main(int, char **arguments) {
    const bool is_listing = std::string(arguments[1]) == "--list";
    const std::string name = arguments[3];
    bool is_known = false;
    for (const auto &test : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) {
        is_known |= INFO_OF(test).name == name;
        if (is_listing && !INFO_OF(test).isHidden()) {
            std::printf("%s: test\n", INFO_OF(test).name.c_str());
        }
    }
    if (is_listing || !is_known) {
        return !is_listing;
    }
    std::string pattern;
    for (const char letter : name) {
        pattern += std::string(std::string("\\,[]*~\"-").find(letter) == std::string::npos ? "" : "\\") + letter;
    }
    // Version 3 fails by itself if no test matches.
#if CATCH_VERSION_MAJOR == 2
    const char *words[] = {arguments[0], pattern.c_str(), "--rng-seed", "1", "--warn", "NoTests"};
#else
    const char *words[] = {arguments[0], pattern.c_str(), "--rng-seed", "1"};
#endif
    const int code = RUN(int(sizeof words / sizeof *words), words);
    std::cout.flush();
    return code;
}
