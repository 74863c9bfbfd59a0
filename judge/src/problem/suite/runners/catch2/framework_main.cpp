// Lists the tests of Catch2, version 2 or 3, or runs one, for each_test.c.

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#define INFO_OF(test) (test).getTestCaseInfo()
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#define INFO_OF(test) (test)
#endif

#include <cstdio>
#include <iostream>
#include <string>

extern "C" int framework_main(int, char **arguments) {
    Catch::Session session;
    const bool is_listing = std::string(arguments[1]) == "--list";
    bool is_known = false;
    for (const auto &test : Catch::getAllTestCasesSorted(session.config())) {
        is_known |= INFO_OF(test).name == arguments[3];
        if (is_listing && !INFO_OF(test).isHidden()) {
            std::printf("%s: test\n", INFO_OF(test).name.c_str());
        }
    }
    if (is_listing || !is_known) {
        return !is_listing;
    }
    std::string pattern;
    for (const char letter : std::string(arguments[3])) {
        pattern += std::string(std::string("\\,[]*~\"").find(letter) == std::string::npos ? "" : "\\") + letter;
    }
    Catch::ConfigData settings;
    settings.testsOrTags = {pattern};
    settings.rngSeed = 1;
#ifdef CATCH_CONFIG_RUNNER
    // Version 3 fails by itself if no test matches.
    settings.warnings = Catch::WarnAbout::NoTests;
#endif
    session.useConfigData(settings);
    const int code = session.run();
    std::cout.flush();
    return code;
}
