func.func private @_QMstatePstep(!fir.ref<f32>, !fir.ref<f32>, !fir.ref<f32>)
