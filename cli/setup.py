"""`airproof setup`: install now what would otherwise be installed on first use."""


def setup() -> None:
    """Install R, Java and the default data, and report what is present."""
    from importlib.util import find_spec

    from airproof.data.catalogue.packaged import OPENAIR, SPACETIME
    from airproof.r_scripts import call
    from airproof.r_scripts.installation import MANAGED_R, has_own_r
    from airproof.runtime.java import java_program

    versions = call("gam", "versions")
    print(f"R {versions['R'][0]} with mgcv {versions['mgcv'][0]}: {'your own' if has_own_r() else MANAGED_R.prefix}")
    print(f"Java: {java_program()}")
    for environment in (SPACETIME, OPENAIR):
        print(f"{environment.title.capitalize()}: {environment.ensure()}")
    for extra, module in {"h2o": "h2o", "deep": "torch", "edm": "pyEDM", "dask": "distributed"}.items():
        print(f"Extra {extra}: {'present' if find_spec(module) else 'not installed'}")
