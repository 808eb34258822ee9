package jest

import (
	"slices"
	"strings"

	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

// listFlags take every word up to the next flag.
var listFlags = plan.Flags{
	"--collectCoverageFrom", "--coveragePathIgnorePatterns", "--coverageReporters", "--ignoreProjects", "--moduleDirectories",
	"--moduleFileExtensions", "--modulePathIgnorePatterns", "--modulePaths", "--projects", "--reporters", "--roots",
	"--selectProjects", "--setupFiles", "--setupFilesAfterEnv", "--snapshotSerializers", "--testMatch", "--testPathIgnorePatterns",
	"--testPathPattern", "--testPathPatterns", "--testRegex", "--transformIgnorePatterns", "--unmockedModulePathPatterns",
	"--watchPathIgnorePatterns",
}

var valueFlags = append(plan.Flags{
	"--cacheDirectory", "--changedSince", "--config", "-c", "--coverageDirectory", "--coverageProvider", "--coverageThreshold",
	"--env", "--filter", "--globals", "--globalSetup", "--globalTeardown", "--haste", "--maxConcurrency", "--maxWorkers", "-w",
	"--moduleNameMapper", "--notifyMode", "--openHandlesTimeout", "--outputFile", "--preset", "--prettierPath", "--resolver",
	"--rootDir", "--runner", "--seed", "--shard", "--testEnvironment", "--testEnvironmentOptions", "--testFailureExitCode",
	"--testNamePattern", "-t", "--testResultsProcessor", "--testRunner", "--testSequencer", "--testTimeout", "--transform",
	"--workerIdleMemoryLimit",
}, listFlags...)

// fileFilters choose files, which a selection does in their place.
var fileFilters = []string{
	"--runTestsByPath", "--testPathPattern", "--testPathPatterns", "--findRelatedTests", "--onlyChanged", "-o", "--onlyFailures", "-f",
	"--changedSince", "--lastCommit", "--changedFilesWithAncestor", "--shard", "--passWithNoTests",
}

func parse(args []string) plan.Arguments {
	return jsrunner.Gather(jsrunner.ParseCamel(valueFlags, args), func(flag plan.Argument, next string) bool {
		isCount := strings.Trim(next, "0123456789") == ""
		return slices.Contains(listFlags, flag.Flag) || isCount && (flag.Flag == "--bail" || flag.Flag == "-b")
	})
}
