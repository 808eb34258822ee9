package vitest

import (
	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

var reporting = plan.Reporting{
	Plan: func(request *plan.Request, trial plan.Trial) (plan.Process, error) {
		// Vite would look for a configuration, and for that of PostCSS, in the folders above.
		const settings = "export default { cacheDir: '../cache', css: { postcss: {} }, test: { globals: true } };\n"
		return script.Try(request, trial, "vitest", "run", "--reporter="+trial.Reporter, "--pool=threads",
			"--config="+request.Install("vitest.config.mjs", []byte(settings)), "--root="+request.Command.Dir)
	},
	EndedWell: plan.ExitsOneIfRed,
	NotFound:  jsrunner.NotFound("Failed to load custom Reporter"),
	Installer: jsrunner.Installer,
	Example:   "vitest:junit -- --outputFile=out.xml",
	ToFiles:   true,
}
