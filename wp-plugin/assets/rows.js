/**
 * The buttons that add and remove rows on a capability's settings form.
 */

document.addEventListener( 'click', ( { target } ) => {
	const rows = target.closest( '.selu-bridge-rows' );
	if ( target.matches( '[data-add-row]' ) ) {
		const template = rows.querySelector( 'template' );
		template.insertAdjacentHTML( 'beforebegin', template.innerHTML.replaceAll( '__row__', rows.dataset.rows++ ) );
		template.previousElementSibling.querySelector( '.selu-bridge-cell :is(input:not([type=hidden]), select)' ).focus();
	} else if ( target.matches( '[data-remove-row]' ) ) {
		target.closest( '.selu-bridge-row' ).remove();
		rows.querySelector( '[data-add-row]' ).focus();
	}
} );
