"""The fast backend's solvers.

newton        tall data. `steps` draws `pairs` for a `sampled` Hessian, and minimises the
              `quadratic` model by `conjugate` gradients, guided by `precondition`
              and `block`. It has an exact step for `outliers`, and under L1 an `active_set`
                  and a `written` Hessian.
dual          wide data. `rounds` says when it has converged.
coordinates   wide data under L1
batches       a rough first model
"""
