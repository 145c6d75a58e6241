package mpi

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"strconv"
)

// launch is what the environment tells of the program that started this one.
type launch struct {
	ranks     int      // 0 if there is no launcher
	libraries []string // that can talk to it, in the order to try
}

func findLaunch() (launch, error) {
	openMPI, mpich := []string{"libmpi.so.40"}, []string{"libmpich.so.12", "libmpi.so.12"}
	if runtime.GOOS == "darwin" {
		openMPI, mpich = []string{"libmpi.40.dylib"}, []string{"libmpi.12.dylib"}
	}
	count := func(variable string) int {
		n, _ := strconv.Atoi(os.Getenv(variable)) // 0 if it is not set
		return n
	}
	var l launch
	switch tasks := count("SLURM_STEP_NUM_TASKS"); {
	case os.Getenv("CLREPL_MPI") == "off":
	case count("OMPI_COMM_WORLD_SIZE") > 0:
		l = launch{count("OMPI_COMM_WORLD_SIZE"), openMPI}
	case count("PMI_SIZE") > 0:
		l = launch{count("PMI_SIZE"), mpich}
	case os.Getenv("PMIX_RANK") != "":
		l = launch{cmp.Or(tasks, count("SLURM_NTASKS")), append(openMPI, mpich...)}
	case tasks > 1:
		return l, errors.New("srun started these tasks without MPI; give it --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH")
	}
	if named := os.Getenv("CLREPL_MPI"); named != "" {
		l.libraries = []string{named}
	}
	return l, nil
}
