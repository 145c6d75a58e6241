package mpi

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
)

// launch is what the environment tells of the program that started this one. Only the library knows the count of ranks for sure.
type launch struct {
	libraries []string // that can talk to it, in the order to try; none if this rank is alone
	rank      int
	ranks     int // 0 if the launcher does not say
	// neighbours is the ranks on this machine, or 0 if the launcher does not say. This one is number place.
	place, neighbours int
}

// setting gives the first of the variables that is a number, or else 0.
func setting(variables ...string) int {
	for _, variable := range variables {
		if n, err := strconv.Atoi(os.Getenv(variable)); err == nil {
			return n
		}
	}
	return 0
}

func isSet(variables ...string) bool {
	return slices.ContainsFunc(variables, func(variable string) bool { return os.Getenv(variable) != "" })
}

func findLaunch() (l launch, err error) {
	tasks := setting("SLURM_STEP_NUM_TASKS")
	openMPI := []string{libraryFile("mpi", "40")}
	switch {
	case os.Getenv("CLREPL_MPI") == "off":
		return l, nil
	case isSet("OMPI_COMM_WORLD_SIZE"):
		l.libraries = openMPI
		l.rank = setting("OMPI_COMM_WORLD_RANK")
		l.ranks = setting("OMPI_COMM_WORLD_SIZE")
	case isSet("PMI_SIZE", "PMI_FD", "PMI_PORT"):
		l.libraries = mpichFamily()
		l.rank = setting("PMI_RANK", "PMI_ID")
		l.ranks = setting("PMI_SIZE")
	case isSet("PMIX_RANK"):
		l.libraries = append(openMPI, mpichFamily()...)
		l.rank = setting("PMIX_RANK")
		if tasks > 1 && !isSet("PRTE_LAUNCHED") { // under prterun, Slurm's tasks are the launcher's own daemons
			l.ranks = tasks
		}
	case tasks > 1:
		return l, errors.New("srun started these tasks without MPI; give it --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH")
	}
	if l.libraries == nil || l.ranks == 1 {
		return launch{}, nil
	}
	l.libraries = append(l.libraries, libraryFile("mpi_abi", "1"))
	if named := os.Getenv("CLREPL_MPI"); named != "" {
		l.libraries = []string{named}
	}
	l.place = setting("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PMIX_RANK", "SLURM_LOCALID")
	l.neighbours = setting("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS")
	return l, nil
}

func libraryFile(name, version string) string {
	if runtime.GOOS == "darwin" {
		return "lib" + name + "." + version + ".dylib"
	}
	return "lib" + name + ".so." + version
}

// mpichFamily lists the libraries with MPICH's interface. Intel's is one of them, and comes first under its own launcher.
func mpichFamily() []string {
	mpich, common := libraryFile("mpich", "12"), libraryFile("mpi", "12")
	if !isSet("I_MPI_HYDRA_UUID", "I_MPI_HYDRA_TOPOLIB", "I_MPI_PMI_LIBRARY") {
		return []string{mpich, common}
	}
	if root := os.Getenv("I_MPI_ROOT"); root != "" {
		return []string{filepath.Join(root, "lib", common), filepath.Join(root, "lib", "release", common), common, mpich}
	}
	return []string{common, mpich}
}
